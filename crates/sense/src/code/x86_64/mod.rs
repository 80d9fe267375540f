//! Reads x86-64 code: where each instruction leads.

mod classify;
mod cursor;
mod dry;
mod state;
mod tables;
mod value;

use iced_x86::{Code, FlowControl, Instruction, Mnemonic, OpKind, Register};

use self::classify::Classifier;
use self::cursor::Cursor;
pub(super) use self::dry::{Interpreter, Trips};
use super::Refusal;
use super::function::{Exit, Flow, Tally};
use super::linkage::Linkage;

/// The decoder and what it has learned of each opcode.
#[derive(Default)]
pub(super) struct Reader {
    cursor: Cursor,
    classifier: Classifier,
}

impl Reader {
    /// Decodes at most `limit` new instructions from `start`, up to the first that does not simply go on to the next.
    pub fn run(
        &mut self,
        start: usize,
        flow: &mut Flow,
        tally: &mut Tally,
        linkage: &mut Linkage,
        limit: usize,
    ) -> Result<Exit, Refusal> {
        let mut instruction = Instruction::default();
        let mut address = start;
        for _ in 0..limit {
            if !flow.seen.insert(address) {
                return Ok(Exit::End);
            }
            let forged_return = writes_return_address(&instruction);
            self.cursor.decode(address, linkage, &mut instruction)?;
            self.classifier.check(&instruction, tally)?;
            address = instruction.next_ip() as usize;
            match step(&instruction) {
                Step::Next => {}
                Step::Branch(target) => flow.jump(target),
                Step::Jump(target) => {
                    flow.labels.push(target);
                    address = target;
                }
                Step::Call(entry) => return Ok(Exit::Call { entry, next: address }),
                Step::CallSlot(slot) => return Ok(Exit::Slot { slot, next: Some(address) }),
                Step::JumpSlot(slot) => return Ok(Exit::Slot { slot, next: None }),
                Step::Computed => {
                    flow.tables.insert(instruction.ip() as usize, Vec::new());
                    return Ok(Exit::End);
                }
                Step::Return if forged_return => return Err(Refusal::IndirectJump),
                Step::Return => return Ok(Exit::Return),
                Step::Trap => return Ok(Exit::End),
                Step::Refuse(refusal) => return Err(refusal),
            }
        }
        Err(Refusal::TooLarge)
    }

    /// Works out the targets of every computed jump in `flow`, queues the new ones, and adds the cost to `spent`.
    pub fn resolve_tables(&mut self, flow: &mut Flow, linkage: &mut Linkage, spent: &mut usize) -> Result<(), Refusal> {
        tables::resolve(flow, &mut self.cursor, linkage, spent)
    }
}

/// Where one instruction leads.
enum Step {
    Next,
    Branch(usize),
    Jump(usize),
    Call(usize),
    CallSlot(usize),
    JumpSlot(usize),
    /// A jump that may be through a table.
    Computed,
    Return,
    Trap,
    Refuse(Refusal),
}

#[inline]
fn step(instruction: &Instruction) -> Step {
    let target = instruction.near_branch64() as usize;
    let slot = || (instruction.memory_base() == Register::RIP).then(|| instruction.memory_displacement64() as usize);
    match instruction.flow_control() {
        FlowControl::Next if instruction.code() == Code::Hlt => Step::Trap,
        FlowControl::Next => Step::Next,
        FlowControl::ConditionalBranch if instruction.op0_kind() == OpKind::NearBranch64 => Step::Branch(target),
        FlowControl::Exception => Step::Trap,
        _ => match instruction.code() {
            Code::Jmp_rel8_64 | Code::Jmp_rel32_64 => Step::Jump(target),
            Code::Call_rel32_64 => Step::Call(target),
            Code::Call_rm64 => slot().map_or(Step::Refuse(Refusal::IndirectCall), Step::CallSlot),
            Code::Jmp_rm64 if instruction.op0_kind() == OpKind::Register => Step::Computed,
            Code::Jmp_rm64 if instruction.memory_index() != Register::None => Step::Computed,
            Code::Jmp_rm64 => slot().map_or(Step::Refuse(Refusal::IndirectJump), Step::JumpSlot),
            Code::Retnq => Step::Return,
            Code::Int3 => Step::Trap,
            _ => Step::Refuse(Refusal::Instruction("an unusual transfer of control".into())),
        },
    }
}

/// Whether a `ret` after this instruction is an indirect jump in disguise, as in a retpoline.
fn writes_return_address(instruction: &Instruction) -> bool {
    match instruction.mnemonic() {
        Mnemonic::Push => true,
        Mnemonic::Mov => {
            (instruction.op0_kind() == OpKind::Memory && instruction.memory_base() == Register::RSP)
                && (instruction.memory_index() == Register::None && instruction.memory_displacement64() == 0)
        }
        _ => false,
    }
}
