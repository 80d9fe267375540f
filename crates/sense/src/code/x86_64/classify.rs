//! What one instruction does besides leading to the next: whether it is allowed, and how it counts.

use iced_x86::{Code, CpuidFeature, Instruction, MemorySize, Mnemonic, OpKind, Register};

use crate::code::Refusal;
use crate::code::function::Tally;

/// The same in every thread of a process.
const STACK_CANARY: u64 = 0x28;

/// Facts that hold for every instruction with one opcode, as bits.
type Class = u16;
const CLASSIFIED: Class = 1;
const FORBIDDEN: Class = 1 << 1;
const X87: Class = 1 << 2;
const FLOAT: Class = 1 << 3;
const VECTOR: Class = 1 << 4;
const BRANCH: Class = 1 << 5;
const CALL: Class = 1 << 6;
/// A memory operand is only an address.
const NO_ACCESS: Class = 1 << 7;
/// The first operand is not written.
const READS_FIRST: Class = 1 << 8;

/// Classifies each opcode when it is first met.
pub(super) struct Classifier {
    classes: Vec<Class>,
}

impl Default for Classifier {
    fn default() -> Self {
        Self { classes: vec![0; Code::values().len()] }
    }
}

impl Classifier {
    /// Counts the instruction, and refuses it if its effect depends on the thread.
    #[inline]
    pub fn check(&mut self, instruction: &Instruction, tally: &mut Tally) -> Result<(), Refusal> {
        let class = &mut self.classes[instruction.code() as usize];
        if *class == 0 {
            *class = classify(instruction);
        }
        let has = |fact: Class| *class & fact != 0;
        let first = instruction.op0_kind() == OpKind::Memory;
        let later = (instruction.op1_kind() == OpKind::Memory) | (instruction.op2_kind() == OpKind::Memory);
        let accesses = (first | later) & !has(NO_ACCESS);
        let stores = accesses & first & !has(READS_FIRST);
        let mix = &mut tally.mix;
        mix.instructions += 1;
        mix.float += u32::from(has(FLOAT));
        mix.vector += u32::from(has(VECTOR));
        mix.loads += u32::from(accesses & !stores);
        mix.stores += u32::from(stores);
        mix.branches += u32::from(has(BRANCH));
        mix.loops += u32::from(has(BRANCH) & (instruction.near_branch64() <= instruction.ip()));
        mix.calls += u32::from(has(CALL));
        mix.atomics +=
            u32::from(instruction.has_lock_prefix() | (accesses & (instruction.mnemonic() == Mnemonic::Xchg)));
        tally.touches_x87 |= has(X87);
        if has(FORBIDDEN) {
            return forbidden(instruction).map_or(Ok(()), Err);
        }
        match instruction.segment_prefix() {
            Register::FS if later && reads_canary(instruction) => Ok(()),
            Register::FS | Register::GS => Err(Refusal::ThreadLocal),
            _ => Ok(()),
        }
    }
}

fn reads_canary(instruction: &Instruction) -> bool {
    matches!(
        instruction.code(),
        Code::Mov_r64_rm64 | Code::Mov_RAX_moffs64 | Code::Sub_r64_rm64 | Code::Xor_r64_rm64 | Code::Cmp_r64_rm64
    ) && (instruction.memory_base(), instruction.memory_index()) == (Register::None, Register::None)
        && instruction.memory_displacement64() == STACK_CANARY
}

#[cold]
fn classify(instruction: &Instruction) -> Class {
    use Mnemonic::*;
    let mnemonic = instruction.mnemonic();
    let x87 = instruction.cpuid_features().iter().any(|feature| {
        matches!(feature, CpuidFeature::FPU | CpuidFeature::FPU287 | CpuidFeature::FPU387 | CpuidFeature::MMX)
    });
    let mmx = (0..instruction.op_count()).any(|operand| instruction.op_register(operand).is_mm())
        || matches!(mnemonic, Cvtpi2ps | Cvtpi2pd | Wait);
    let moves = matches!(mnemonic, Movss | Movsd | Movaps | Movapd | Movups | Movupd | Movdqa | Movdqu)
        || matches!(mnemonic, Vmovss | Vmovsd | Vmovaps | Vmovapd | Vmovups | Vmovupd | Vmovdqa | Vmovdqu);
    // An opcode has the type of its memory form even when its operands are registers.
    let operand = instruction.memory_size();
    let float = matches!(
        operand.element_type(),
        MemorySize::Float16 | MemorySize::Float32 | MemorySize::Float64 | MemorySize::Float80
    );
    let facts = [
        (FORBIDDEN, forbidden(instruction).is_some()),
        (X87, x87 || mmx),
        (FLOAT, float && !moves),
        (VECTOR, (operand.is_packed() || operand.is_broadcast()) && !moves),
        (BRANCH, instruction.is_jcc_short_or_near()),
        (CALL, mnemonic == Call),
        (NO_ACCESS, matches!(mnemonic, Lea | Nop)),
        (READS_FIRST, matches!(mnemonic, Cmp | Test | Bt | Push | Call | Jmp | Mul | Imul | Div | Idiv | Fld | Fild)),
    ];
    facts.into_iter().filter(|&(_, holds)| holds).fold(CLASSIFIED, |class, (fact, _)| class | fact)
}

/// Why an opcode is never allowed. The names are ours: the decoder's would cost thousands of relocations at start-up.
#[cold]
fn forbidden(instruction: &Instruction) -> Option<Refusal> {
    use CpuidFeature::*;
    use Mnemonic::*;
    let name = match instruction.mnemonic() {
        Syscall | Sysenter | Int | Int1 => return Some(Refusal::SystemCall),
        Rdfsbase | Rdgsbase | Wrfsbase | Wrgsbase | Lfs | Lgs | Lss => return Some(Refusal::ThreadLocal),
        Mov | Pop
            if matches!(instruction.code(), Code::Mov_Sreg_rm16 | Code::Mov_Sreg_r32m16 | Code::Mov_Sreg_r64m16)
                || matches!(instruction.op0_register(), Register::FS | Register::GS) =>
        {
            return Some(Refusal::ThreadLocal);
        }
        Hlt => return None,
        Cpuid => "cpuid",
        Rdpid => "rdpid",
        Rdtscp => "rdtscp",
        Rdpmc | Rdpru => "a performance counter",
        Lsl | Sgdt | Sidt => "a descriptor table",
        _ if instruction.is_privileged() => "a privileged instruction",
        _ => instruction.cpuid_features().iter().find_map(|feature| match feature {
            PKU => Some("protection keys"),
            FXSR | XSAVE | XSAVEC | XSAVEOPT | XSAVES => Some("the xsave family of instructions"),
            AMX_TILE | AMX_INT8 | AMX_BF16 | AMX_FP16 | AMX_COMPLEX => Some("AMX tiles"),
            CET_SS => Some("the shadow stack"),
            UINTR | ENQCMD => Some("user interrupts or queues"),
            _ => None,
        })?,
    };
    Some(Refusal::Instruction(name.into()))
}
