//! Finds any of thousands of phrases, at a cost that hardly grows with their number.
//!
//! An automaton takes a dependent step for every byte, and is slow to build. A phrase is long, so it is enough
//! to look at every fourth place of a text, for the eight bytes that the phrase would have there.

use std::ops::ControlFlow;

pub struct Phrases {
    /// One after another.
    texts: Vec<u8>,
    long: Samples<8, 4>,
    middling: Samples<4, 2>,
    short: Samples<4, 1>,
    /// Those that are too short for any of them.
    tiny: Vec<Sample>,
}

/// From each phrase, `STEP` neighbouring pieces of `WIDTH` bytes.
struct Samples<const WIDTH: usize, const STEP: usize> {
    /// A bit for the hash of each piece.
    filter: Vec<u64>,
    /// For each word of the filter, where its samples start, and then where the last ones end.
    starts: Vec<u32>,
    samples: Vec<Sample>,
}

#[derive(Clone, Copy, Default)]
struct Sample {
    hash: u32,
    /// Of the piece in its phrase.
    offset: u32,
    phrase: u32,
    /// Of the phrase in all the texts.
    start: u32,
    end: u32,
}

impl Phrases {
    pub fn new<T: AsRef<[u8]>>(phrases: impl IntoIterator<Item = T>) -> Self {
        let (mut texts, mut all) = (Vec::new(), Vec::new());
        for (phrase, text) in (0..).zip(phrases) {
            let start = texts.len() as u32;
            texts.extend_from_slice(text.as_ref());
            all.push(Sample { phrase, start, end: texts.len() as u32, ..Sample::default() });
        }
        let (long, middling, short) =
            (Samples::<8, 4>::SHORTEST, Samples::<4, 2>::SHORTEST, Samples::<4, 1>::SHORTEST);
        let of_length = |lengths: std::ops::Range<u32>| {
            all.iter().copied().filter(move |it| lengths.contains(&(it.end - it.start)))
        };
        Self {
            long: Samples::new(&texts, of_length(long..u32::MAX)),
            middling: Samples::new(&texts, of_length(middling..long)),
            short: Samples::new(&texts, of_length(short..middling)),
            tiny: of_length(0..short).collect(),
            texts,
        }
    }

    /// The start of some phrase, in the first line that has one.
    pub fn find(&self, text: &[u8]) -> Option<usize> {
        self.search(text, |_, start| ControlFlow::Break(start)).break_value()
    }

    /// Visits the index and the start of each phrase, as often as it occurs, from left to right for each.
    pub fn each(&self, text: &[u8], mut visit: impl FnMut(usize, usize)) {
        let _: ControlFlow<()> = self.search(text, |index, start| {
            visit(index, start);
            ControlFlow::Continue(())
        });
    }

    fn search<T>(
        &self,
        text: &[u8],
        mut visit: impl FnMut(usize, usize) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let mut confirm = |at: usize, sample: &Sample| {
            let phrase = &self.texts[sample.start as usize..sample.end as usize];
            match at.checked_sub(sample.offset as usize) {
                Some(start) if starts_with(&text[start..], phrase) => visit(sample.phrase as usize, start),
                _ => ControlFlow::Continue(()),
            }
        };
        let has_shorter = !(self.short.samples.is_empty() && self.tiny.is_empty());
        let mut at = 0;
        while at < text.len() {
            if self.tiny.is_empty() {
                at = self.next_candidate(text, at);
            }
            self.long.at(text, at, &mut confirm)?;
            for at in at..text.len().min(at + 4) {
                if at.is_multiple_of(2) {
                    self.middling.at(text, at, &mut confirm)?;
                }
                if has_shorter {
                    self.short.at(text, at, &mut confirm)?;
                    self.tiny.iter().try_for_each(|sample| confirm(at, sample))?;
                }
            }
            at += 4;
        }
        ControlFlow::Continue(())
    }

    /// Passes over four bytes at a time while no piece can start in them.
    #[inline]
    fn next_candidate(&self, text: &[u8], mut at: usize) -> usize {
        let (long, middling) = (&self.long.filter[..], &self.middling.filter[..]);
        let short = Some(&self.short.filter[..]).filter(|_| !self.short.samples.is_empty());
        while let Some(&bytes) = text.get(at..).and_then(<[u8]>::first_chunk) {
            let word = u64::from_le_bytes(bytes);
            let half = |shift: u32| hash(word >> shift & u64::from(u32::MAX));
            if may_have(long, hash(word))
                || may_have(middling, half(0))
                || may_have(middling, half(16))
                || short.is_some_and(|short| [0, 8, 16, 24].into_iter().any(|at| may_have(short, half(at))))
            {
                break;
            }
            at += 4;
        }
        at
    }
}

impl<const WIDTH: usize, const STEP: usize> Samples<WIDTH, STEP> {
    const SHORTEST: u32 = (WIDTH + STEP - 1) as u32;

    fn new(texts: &[u8], phrases: impl Iterator<Item = Sample>) -> Self {
        let mut unsorted = Vec::new();
        for phrase in phrases {
            // Errors start alike, and end alike. The further into its phrase a piece lies, the earlier that starts.
            let middle = (phrase.end - phrase.start - Self::SHORTEST) / 2;
            unsorted.extend((middle..middle + STEP as u32).rev().filter_map(|offset| {
                Some(Sample {
                    hash: Self::hash_at(texts, (phrase.start + offset) as usize)?,
                    offset,
                    ..phrase
                })
            }));
        }
        let words = (unsorted.len() * 2).next_power_of_two().clamp(1 << 6, 1 << 13);
        let (mut filter, mut starts) = (vec![0; words], vec![0; words + 1]);
        for sample in &unsorted {
            filter[word_of(sample.hash, words)] |= bit_of(sample.hash);
            starts[word_of(sample.hash, words)] += 1;
        }
        (1..=words).for_each(|word| starts[word] += starts[word - 1]);
        let mut samples = vec![Sample::default(); unsorted.len()];
        for sample in unsorted.iter().rev() {
            let start = &mut starts[word_of(sample.hash, words)];
            *start -= 1;
            samples[*start as usize] = *sample;
        }
        Self { filter, starts, samples }
    }

    #[inline]
    fn hash_at(text: &[u8], at: usize) -> Option<u32> {
        let mut bytes = [0; 8];
        bytes[..WIDTH].copy_from_slice(text.get(at..at + WIDTH)?);
        Some(hash(u64::from_le_bytes(bytes)))
    }

    /// Visits the samples whose piece may stand at this place.
    #[inline]
    fn at<T>(
        &self,
        text: &[u8],
        at: usize,
        visit: &mut impl FnMut(usize, &Sample) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let Some(hash) = Self::hash_at(text, at).filter(|&hash| may_have(&self.filter, hash)) else {
            return ControlFlow::Continue(());
        };
        let word = word_of(hash, self.filter.len());
        let samples = &self.samples[self.starts[word] as usize..self.starts[word + 1] as usize];
        samples.iter().filter(|it| it.hash == hash).try_for_each(|sample| visit(at, sample))
    }
}

#[inline]
fn hash(piece: u64) -> u32 {
    (piece.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

/// The count of words is a power of two.
#[inline]
fn word_of(hash: u32, words: usize) -> usize {
    (hash >> 13) as usize & (words - 1)
}

#[inline]
fn bit_of(hash: u32) -> u64 {
    1 << (hash >> 26)
}

#[inline]
fn may_have(filter: &[u64], hash: u32) -> bool {
    !filter.is_empty() && filter[word_of(hash, filter.len())] & bit_of(hash) != 0
}

/// Most candidates differ at either end, which takes no call to tell.
#[inline]
fn starts_with(text: &[u8], phrase: &[u8]) -> bool {
    let Some(text) = text.get(..phrase.len()) else { return false };
    text.first() == phrase.first() && text.last() == phrase.last() && text == phrase
}
