//! The private stack of a dry run.

use super::word::Word;

/// The offset of the return address. Nothing from there up may be written.
pub(super) const TOP: u64 = 4096;
const WORDS: usize = TOP as usize / 8;

pub(super) struct Stack {
    words: Box<[Word; WORDS]>,
    /// Every word below this index is unknown, which keeps forgetting cheap.
    lowest: usize,
    /// Where the stack pointer was realigned. The real gap there is unknown, so no access may reach across it.
    seam: Option<u64>,
}

impl Stack {
    pub fn new() -> Self {
        Self { words: Box::new([Word::UNKNOWN; WORDS]), lowest: WORDS, seam: None }
    }

    pub fn reset(&mut self) {
        self.forget_below(TOP);
        self.seam = None;
    }

    /// The stack pointer, rounded down to an alignment that the real one may or may not have had.
    pub fn realign(&mut self, pointer: Word) -> Option<Word> {
        if !pointer.is_frame() || self.seam.is_some() || pointer.bits > TOP || !pointer.bits.is_multiple_of(8) {
            return None;
        }
        self.forget_below(pointer.bits);
        self.seam = Some(pointer.bits);
        Some(Word::aligned(pointer.bits))
    }

    /// Loses what a callee may overwrite.
    pub fn call(&mut self, pointer: Word) -> Option<()> {
        pointer.is_stack().then_some(())?;
        self.writable(pointer.plus(8u64.wrapping_neg()), 8)?;
        self.forget_below(pointer.bits);
        Some(())
    }

    #[inline(always)]
    pub fn load(&self, address: Word, size: u8) -> Option<Word> {
        let (index, offset) = self.locate(address, size, TOP + 8)?;
        let word = self.words.get(index).copied().unwrap_or(Word::UNKNOWN);
        Some(if offset == 0 && size == 8 { word } else { word.above(offset) })
    }

    #[inline(always)]
    pub fn store(&mut self, address: Word, size: u8, value: Word) -> Option<()> {
        let (index, offset) = self.writable(address, size)?;
        if offset + size > 8 {
            return self.spoil(address, size);
        }
        let word = self.words.get_mut(index)?;
        *word = if size == 8 { value } else { word.with(offset, size, value) };
        self.lowest = self.lowest.min(index);
        Some(())
    }

    /// Stores unknown bytes, up to a vector's worth.
    pub fn spoil(&mut self, address: Word, size: u8) -> Option<()> {
        let (mut index, mut offset) = self.writable(address, size)?;
        let mut left = size;
        while left > 0 {
            let part = left.min(8 - offset);
            self.words[index] = self.words[index].with(offset, part, Word::UNKNOWN);
            (index, offset, left) = (index + 1, 0, left - part);
        }
        Some(())
    }

    fn writable(&self, address: Word, size: u8) -> Option<(usize, u8)> {
        self.locate(address, size, TOP)
    }

    /// The word at a stack address and the byte in it, if the access ends by `top` and keeps to its side of the seam.
    #[inline(always)]
    fn locate(&self, address: Word, size: u8, top: u64) -> Option<(usize, u8)> {
        let seam = self.seam.unwrap_or(0);
        let (start, end) = if address.is_frame() { (seam, top) } else { (0, seam) };
        let inside = address.bits >= start && address.bits.checked_add(size.into())? <= end;
        inside.then_some((address.bits as usize / 8, address.bits as u8 % 8))
    }

    fn forget_below(&mut self, offset: u64) {
        let end = offset.div_ceil(8) as usize;
        if self.lowest < end {
            self.words[self.lowest..end].fill(Word::UNKNOWN);
            self.lowest = end;
        }
    }
}
