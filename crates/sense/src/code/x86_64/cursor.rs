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
        decoder.set_position(address - range.start).map_err(|_| Refusal::OutsideCode)?;
        decoder.set_ip(address as u64);
        decoder.decode_out(out);
        if out.is_invalid() { Err(Refusal::Undecodable) } else { Ok(()) }
    }
}

#[cold]
fn open(address: usize, linkage: &mut Linkage) -> Result<(Range<usize>, Decoder<'static>), Refusal> {
    let (range, _) = linkage.code(address)?;
    // SAFETY: the segment is readable and read-only, and is read only during proofs, which keep it loaded.
    let bytes = unsafe { std::slice::from_raw_parts(range.start as *const u8, range.len()) };
    Ok((range, Decoder::try_new(64, bytes, DecoderOptions::NONE).map_err(|_| Refusal::OutsideCode)?))
}
