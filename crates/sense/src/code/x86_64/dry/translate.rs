//! The list of instructions that a dry run knows, and the op for each.

use iced_x86::{Code, ConditionCode, Instruction, InstructionInfoFactory, Mnemonic as M, OpKind, Register};

use super::super::cursor::Cursor;
use super::super::state::writes;
use super::super::{Step, step};
use super::flags::Condition;
use super::op::{Address, Kind, NO_REGISTER, Op, Operand, RAX, RDX, RSP, Shift};

/// Where glibc keeps the stack protector's value, from `fs`.
const CANARY: u64 = 0x28;

/// The op for an instruction, not yet linked to its successors.
pub(super) fn translate(instruction: &Instruction, cursor: &mut Cursor) -> Option<Op> {
    match step(instruction) {
        Step::Next => {
            Some(plain(instruction).filter(|_| !instruction.has_lock_prefix()).unwrap_or_else(|| other(instruction)))
        }
        Step::Jump(target) => Some(Op::bare(Kind::Jump, target as u64)),
        Step::Branch(target) if instruction.is_jcc_short_or_near() => {
            Some(Op::bare(Kind::Branch(Condition::new(instruction.condition_code())), target as u64))
        }
        Step::Call(target) => match stub_jump(target, cursor) {
            Some(jump) => through_slot(Kind::Call, &jump),
            None => Some(Op::bare(Kind::Enter, target as u64)),
        },
        Step::CallSlot(_) => through_slot(Kind::Call, instruction),
        Step::JumpSlot(_) => through_slot(Kind::Forward, instruction),
        _ if instruction.code() == Code::Call_rm64 => Some(Op::bare(Kind::CallPointer, 0)),
        Step::Return => Some(Op::bare(Kind::Return, 0)),
        _ => None,
    }
}

/// The jump through a slot that is all that a PLT stub does.
fn stub_jump(stub: usize, cursor: &mut Cursor) -> Option<Instruction> {
    let mut jump = cursor.nearby(stub)?;
    if jump.code() == Code::Endbr64 {
        jump = cursor.nearby(jump.next_ip() as usize)?;
    }
    matches!(step(&jump), Step::JumpSlot(_)).then_some(jump)
}

fn through_slot(kind: Kind, instruction: &Instruction) -> Option<Op> {
    let mut op = Op::bare(kind, 0);
    op.source = operand(instruction, 0, &mut op)?;
    Some(op)
}

fn other(instruction: &Instruction) -> Op {
    let mut factory = InstructionInfoFactory::new();
    let info = factory.info(instruction);
    let written = info.used_registers().iter().filter(|used| used.register().is_gpr() && writes(used.access()));
    // Changing which pages may be read counts as changing memory.
    let stores = instruction.mnemonic() == M::Wrpkru || info.used_memory().iter().any(|used| writes(used.access()));
    let kind = Kind::Other { stores, sets_flags: instruction.rflags_modified() != 0 };
    Op::bare(kind, written.fold(0, |bits, used| bits | 1 << used.register().full_register().number()))
}

fn plain(instruction: &Instruction) -> Option<Op> {
    let implicit = |kind, size, target| {
        Some(Op { size, target: Operand::Register(target), source: Operand::Register(RAX), ..Op::bare(kind, 0) })
    };
    match instruction.mnemonic() {
        M::Nop | M::Endbr64 | M::Vzeroupper => Some(Op::bare(Kind::Nothing, 0)),
        M::Leave => (instruction.code() == Code::Leaveq).then_some(Op::bare(Kind::Leave, 0)),
        M::Cbw => implicit(Kind::Extend { from: 1, is_signed: true }, 2, RAX),
        M::Cwde => implicit(Kind::Extend { from: 2, is_signed: true }, 4, RAX),
        M::Cdqe => implicit(Kind::Extend { from: 4, is_signed: true }, 8, RAX),
        M::Cwd => implicit(Kind::SpreadSign, 2, RDX),
        M::Cdq => implicit(Kind::SpreadSign, 4, RDX),
        M::Cqo => implicit(Kind::SpreadSign, 8, RDX),
        mnemonic if only_moves_vectors(mnemonic) => vector(instruction),
        _ => integer(instruction),
    }
}

fn integer(instruction: &Instruction) -> Option<Op> {
    let mut op = with_operands(instruction)?;
    let (count, mnemonic) = (instruction.op_count(), instruction.mnemonic());
    if op.target == Operand::Vector || op.source == Operand::Vector {
        return None;
    }
    let with_itself = count == 2 && op.target == op.source;
    let is_alignment = op.source == Operand::Constant && matches!(op.constant as i64, -16 | -32 | -64 | -128);
    op.kind = match mnemonic {
        M::Mov => Kind::Move,
        M::Movzx | M::Movsx | M::Movsxd => Kind::Extend { from: size(instruction, 1), is_signed: mnemonic != M::Movzx },
        M::Lea if op.source == Operand::Memory => Kind::LoadAddress,
        M::Push if instruction.stack_pointer_increment() == -8 => Kind::Push,
        M::Pop if instruction.code() == Code::Pop_r64 => Kind::Pop,
        M::Xor | M::Sub if with_itself => Kind::Clear,
        M::And if op.target == Operand::Register(RSP) && op.size == 8 && is_alignment => Kind::Realign,
        M::Add => Kind::Add,
        M::Sub => Kind::Subtract,
        M::Cmp => Kind::Compare,
        M::Inc | M::Dec => {
            op.constant = if mnemonic == M::Inc { 1 } else { u64::MAX };
            Kind::Count
        }
        M::Adc => Kind::AddCarry,
        M::Sbb => Kind::SubtractCarry,
        M::Neg => Kind::Negate,
        M::Not => Kind::Not,
        M::And => Kind::And,
        M::Or => Kind::Or,
        M::Xor => Kind::Xor,
        M::Test => Kind::Test,
        M::Shl | M::Sal => Kind::Shift(Shift::Left),
        M::Shr => Kind::Shift(Shift::Right),
        M::Sar => Kind::Shift(Shift::SignedRight),
        M::Imul if count == 2 => Kind::Multiply,
        M::Imul if count == 3 => Kind::MultiplyByConstant,
        M::Mul | M::Imul if op.size >= 4 => Kind::MultiplyWide { is_signed: mnemonic == M::Imul },
        M::Div | M::Idiv if op.size >= 2 => Kind::Divide { is_signed: mnemonic == M::Idiv },
        _ => conditional(instruction)?,
    };
    Some(op)
}

fn conditional(instruction: &Instruction) -> Option<Kind> {
    let code = Some(instruction.condition_code()).filter(|&code| code != ConditionCode::None)?;
    // Apart from branches, a condition belongs to `setcc`, `cmovcc`, or the three-operand `cmpccxadd`.
    match instruction.op_count() {
        1 => Some(Kind::Set(Condition::new(code))),
        2 => Some(Kind::MoveIf(Condition::new(code))),
        _ => None,
    }
}

fn vector(instruction: &Instruction) -> Option<Op> {
    let op = with_operands(instruction)?;
    let has_memory = instruction.op_kinds().any(|kind| kind == OpKind::Memory);
    match op.target {
        Operand::Memory => Some(Op { kind: Kind::VectorStore, ..op }),
        Operand::Register(_) => Some(Op { kind: Kind::Move, source: Operand::Vector, ..op }),
        Operand::Vector => Some(Op { kind: if has_memory { Kind::VectorLoad } else { Kind::Nothing }, ..op }),
        _ => None,
    }
}

/// Whether it writes only its first operand, and leaves the status and floating-point flags alone.
#[rustfmt::skip]
fn only_moves_vectors(mnemonic: M) -> bool {
    matches!(
        mnemonic,
        M::Movd | M::Movq | M::Movss | M::Movsd | M::Movaps | M::Movapd | M::Movups | M::Movupd | M::Movdqa | M::Movdqu
        | M::Vmovd | M::Vmovq | M::Vmovss | M::Vmovsd | M::Vmovaps | M::Vmovapd | M::Vmovups | M::Vmovupd | M::Vmovdqa
        | M::Vmovdqu | M::Vmovdqa32 | M::Vmovdqa64 | M::Vmovdqu8 | M::Vmovdqu16 | M::Vmovdqu32 | M::Vmovdqu64
        | M::Movlps | M::Movlpd | M::Movhps | M::Movhpd | M::Movlhps | M::Movhlps | M::Movddup | M::Movsldup
        | M::Vmovlps | M::Vmovlpd | M::Vmovhps | M::Vmovhpd | M::Vmovlhps | M::Vmovhlps | M::Vmovddup | M::Vmovsldup
        | M::Pxor | M::Xorps | M::Xorpd | M::Vpxor | M::Vpxord | M::Vpxorq | M::Vxorps | M::Vxorpd
        | M::Pcmpeqd | M::Vpcmpeqd | M::Pshufd | M::Vpshufd | M::Shufps | M::Vshufps | M::Shufpd | M::Vshufpd
        | M::Unpcklps | M::Unpcklpd | M::Punpckldq | M::Punpcklqdq | M::Pinsrd | M::Pinsrq
        | M::Vunpcklps | M::Vunpcklpd | M::Vpunpckldq | M::Vpunpcklqdq | M::Vpinsrd | M::Vpinsrq
        | M::Vbroadcastss | M::Vbroadcastsd | M::Vpbroadcastb | M::Vpbroadcastw | M::Vpbroadcastd | M::Vpbroadcastq
        | M::Vinsertf128 | M::Vinserti128
    )
}

/// An op with all but its kind; `None` if any operand is of a sort that is not modelled.
fn with_operands(instruction: &Instruction) -> Option<Op> {
    let mut op = Op { size: size(instruction, 0), ..Op::bare(Kind::Refuse, 0) };
    for number in 0..instruction.op_count() {
        match (number, operand(instruction, number, &mut op)?) {
            (0, target) => op.target = target,
            (1, source) => op.source = source,
            _ => {}
        }
    }
    Some(op)
}

/// Also puts the operand's address or constant in `op`.
fn operand(instruction: &Instruction, number: u32, op: &mut Op) -> Option<Operand> {
    match instruction.op_kind(number) {
        OpKind::Register => match instruction.op_register(number) {
            Register::AH | Register::BH | Register::CH | Register::DH => None,
            register if register.is_gpr() => Some(Operand::Register(register.full_register().number() as u8)),
            register => register.is_vector_register().then_some(Operand::Vector),
        },
        OpKind::Memory => {
            op.address = address(instruction)?;
            let Address { base, index, displacement, .. } = op.address;
            let is_canary =
                (base, index, displacement, size(instruction, number)) == (NO_REGISTER, NO_REGISTER, CANARY, 8);
            match instruction.memory_segment() {
                Register::FS => is_canary.then_some(Operand::Canary),
                Register::GS => None,
                _ => Some(Operand::Memory),
            }
        }
        _ => {
            op.constant = instruction.try_immediate(number).ok()?;
            Some(Operand::Constant)
        }
    }
}

fn address(instruction: &Instruction) -> Option<Address> {
    let part = |register: Register| match register {
        // The decoder has already added `rip` to the displacement.
        Register::None | Register::RIP => Some(NO_REGISTER),
        _ => register.is_gpr64().then(|| register.number() as u8),
    };
    Some(Address {
        base: part(instruction.memory_base())?,
        index: part(instruction.memory_index())?,
        scale: instruction.memory_index_scale() as u8,
        displacement: instruction.memory_displacement64(),
    })
}

fn size(instruction: &Instruction, number: u32) -> u8 {
    match instruction.op_kind(number) {
        OpKind::Register => instruction.op_register(number).size() as u8,
        OpKind::Memory => instruction.memory_size().size() as u8,
        _ => 8,
    }
}
