//! Lists of places, as `OMP_PLACES` and `GOMP_CPU_AFFINITY` write them.

use trimtab_sense::machine::{CpuSet, Level, groups};

use crate::values::{keyword, positive};

/// Linux's own limit on CPU numbers.
const CPU_LIMIT: u32 = 8192;
/// With [`MOST_MENTIONS`], this bounds the memory and time that a short text can ask for.
const MOST_PLACES: usize = 8192;
const MOST_MENTIONS: usize = 1 << 18;

const LEVELS: [(&str, Level); 5] = [
    ("threads", Level::Thread),
    ("cores", Level::Core),
    ("ll_caches", Level::LastLevelCache),
    ("numa_domains", Level::Node),
    ("sockets", Level::Socket),
];

/// Reads `OMP_PLACES`. CPUs that are not `available` are left out, and so are the places that this empties.
pub(crate) fn parse(text: &str, available: &CpuSet) -> Option<Vec<CpuSet>> {
    let mut places = match parse_name(text) {
        Some((level, count)) => at_level(level, available).into_iter().take(count).collect(),
        None => Parser::new(text).places()?,
    };
    places.iter_mut().for_each(|place| *place = place.intersection(available));
    places.retain(|place| !place.is_empty());
    (!places.is_empty()).then_some(places)
}

/// Reads `GOMP_CPU_AFFINITY`, such as `0 3 4-15:2`: a place for each CPU named, available or not.
pub(crate) fn parse_cpu_affinity(text: &str) -> Option<Vec<CpuSet>> {
    let mut parser = Parser::new(text);
    let mut places = Vec::new();
    loop {
        let first = parser.cpu()?;
        let (last, stride) = match parser.eat('-') {
            true => (parser.cpu()?, if parser.eat(':') { parser.count()? } else { 1 }),
            false => (first, 1),
        };
        places.extend((first..=last).step_by(stride as usize).map(|cpu| CpuSet::from_iter([cpu])));
        if last < first || places.len() > MOST_PLACES {
            return None;
        }
        if !parser.eat(',') && parser.at_end() {
            return Some(places);
        }
    }
}

/// The places at `level`, ordered so that neighbours in the list are neighbours in the machine.
pub(crate) fn at_level(level: Level, available: &CpuSet) -> Vec<CpuSet> {
    let outer = match level {
        Level::Thread => at_level(Level::Core, available),
        Level::Core => groups(Level::Socket, available),
        _ => return groups(level, available),
    };
    outer.iter().flat_map(|cpus| groups(level, cpus)).collect()
}

/// An abstract name such as `cores(4)`, and how many places it asks for.
fn parse_name(text: &str) -> Option<(Level, usize)> {
    let (name, count) = match text.split_once('(') {
        Some((name, rest)) => (name, positive(rest.trim_end().strip_suffix(')')?)? as usize),
        None => (text, usize::MAX),
    };
    Some((keyword(name, &LEVELS)?, count))
}

struct Parser<'a> {
    rest: &'a str,
    mentions_left: usize,
}

impl Parser<'_> {
    fn new(text: &str) -> Parser<'_> {
        Parser { rest: text, mentions_left: MOST_MENTIONS }
    }

    /// Places with intervals, and exclusions that each take out one earlier place.
    fn places(&mut self) -> Option<Vec<CpuSet>> {
        let mut places = Vec::new();
        loop {
            if self.eat('!') {
                let unwanted = self.place()?;
                places.remove(places.iter().position(|place| *place == unwanted)?);
            } else {
                let place = self.place()?;
                for offset in self.interval(place.len())? {
                    if places.len() == MOST_PLACES {
                        return None;
                    }
                    places.push(place.iter().map(|cpu| shifted(cpu, offset)).collect::<Option<CpuSet>>()?);
                }
            }
            if !self.eat(',') {
                return self.at_end().then_some(places);
            }
        }
    }

    /// A bare CPU, or CPUs in braces. Exclusions apply to the whole place, wherever they stand.
    fn place(&mut self) -> Option<CpuSet> {
        if !self.eat('{') {
            return Some(CpuSet::from_iter([self.cpu()?]));
        }
        let (mut place, mut unwanted) = (CpuSet::default(), Vec::new());
        loop {
            if self.eat('!') {
                unwanted.push(self.cpu()?);
            } else {
                let first = self.cpu()?;
                for offset in self.interval(1)? {
                    place.insert(shifted(first, offset)?);
                }
            }
            if !self.eat(',') {
                break;
            }
        }
        for cpu in unwanted {
            place.contains(cpu).then(|| place.remove(cpu))?;
        }
        self.eat('}').then_some(place)
    }

    /// The offsets that an optional `:count[:stride]` gives to something of `cpus` CPUs.
    fn interval(&mut self, cpus: usize) -> Option<impl Iterator<Item = i64> + use<>> {
        let (mut count, mut stride) = (1, 1);
        if self.eat(':') {
            count = self.count()?;
            if self.eat(':') {
                let sign = if self.eat('-') { -1 } else { 1 };
                stride = sign * i64::from(self.cpu()?);
            }
        }
        self.mentions_left = self.mentions_left.checked_sub(cpus.checked_mul(count as usize)?)?;
        Some((0..i64::from(count)).map(move |step| step * stride))
    }

    fn cpu(&mut self) -> Option<u32> {
        self.number().filter(|&cpu| cpu < CPU_LIMIT)
    }

    fn count(&mut self) -> Option<u32> {
        self.number().filter(|&count| count > 0)
    }

    fn number(&mut self) -> Option<u32> {
        self.eat('+');
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        digits.parse().ok()
    }

    /// Passes white space, then `wanted` if it is next.
    fn eat(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn at_end(&self) -> bool {
        self.rest.trim_start().is_empty()
    }
}

fn shifted(cpu: u32, offset: i64) -> Option<u32> {
    u32::try_from(i64::from(cpu) + offset).ok().filter(|&cpu| cpu < CPU_LIMIT)
}
