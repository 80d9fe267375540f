//! Decodes at any address, within the loaded modules' code.

use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, Instruction};

use crate::code::Refusal;
use crate::code::linkage::Linkage;

#[derive(Default)]
pub(super) struct Cursor {
    /// The segment last read, and a decoder over all of it. The walker drops both when a module is unloaded.
    segment: Option<(Range<usize>, Decoder<'static>)>,
}

impl Cursor {
    #[inline]
    pub fn decode(&mut self, address: usize, linkage: &mut Linkage, out: &mut Instruction) -> Result<(), Refusal> {
        let (range, decoder) = match &mut self.segment {
            Some(segment) if segment.0.contains(&address) => segment,
            other => other.insert(open(address, linkage)?),
        };
        read(decoder, address - range.start, address, out)
    }

    /// A cursor on the segment of code at `address`.
    pub fn at(address: usize, linkage: &mut Linkage) -> Option<Self> {
        Some(Self { segment: Some(open(address, linkage).ok()?) })
    }

    /// Decodes only within the segment last read.
    pub fn nearby(&mut self, address: usize) -> Option<Instruction> {
        let (range, decoder) = self.segment.as_mut().filter(|(range, _)| range.contains(&address))?;
        let mut instruction = Instruction::default();
        read(decoder, address - range.start, address, &mut instruction).ok().map(|()| instruction)
    }
}

#[inline]
fn read(decoder: &mut Decoder, position: usize, address: usize, out: &mut Instruction) -> Result<(), Refusal> {
    decoder.set_position(position).map_err(|_| Refusal::OutsideCode)?;
    decoder.set_ip(address as u64);
    decoder.decode_out(out);
    if out.is_invalid() { Err(Refusal::Undecodable) } else { Ok(()) }
}

#[cold]
fn open(address: usize, linkage: &mut Linkage) -> Result<(Range<usize>, Decoder<'static>), Refusal> {
    let (range, _) = linkage.code(address)?;
    // SAFETY: the segment is readable and read-only, and is read only by proofs and dry runs, while loaded.
    let bytes = unsafe { std::slice::from_raw_parts(range.start as *const u8, range.len()) };
    Ok((range, Decoder::try_new(64, bytes, DecoderOptions::NONE).map_err(|_| Refusal::OutsideCode)?))
}
