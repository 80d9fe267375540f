//! A program with one parameter, `x`, on a machine with noise, drift and a clock of its own.

use std::cell::Cell;
use std::f64::consts::TAU;
use std::time::Duration;

use trimtab_search::Method;
use trimtab_space::params::{Config, Domain, Parameter, Space, Value};
use trimtab_store::Trial;
use trimtab_tune::job::{End, Executor, Job, Output, Ran};
use trimtab_tune::session::{self, Aim, Findings, Host, Plan, Progress, Subject};

pub const TIME: Aim = Aim { is_wall_time: true, may_repeat: false };
pub const SIZE: Aim = Aim { is_wall_time: false, may_repeat: true };

pub fn x(config: &Config) -> i64 {
    config["x"].number().unwrap() as i64
}

/// One run, as the program sees it.
#[derive(Clone, Copy)]
pub struct Call {
    pub x: i64,
    pub input: usize,
    pub now: f64,
}

type Behaviour<T> = Box<dyn Fn(Call) -> T>;

pub struct World {
    pub plan: Plan,
    pub slots: usize,
    /// Before noise and drift. NaN is a crash.
    pub seconds: Behaviour<f64>,
    pub size: Behaviour<f64>,
    pub prints: Behaviour<String>,
    /// The standard deviation of a time's logarithm.
    pub noise: f64,
    /// The machine slows by up to this share and recovers, over 200 seconds.
    pub drift: f64,
    /// The user interrupts after this many runs of a sitting.
    pub patience: usize,
    pub stored: Vec<Trial>,
    /// The length of the last sitting.
    pub elapsed: f64,
}

impl World {
    /// `x` is in `0..values`, and the baseline is 0.
    pub fn new(values: i64, trials: u64, seed: u64, seconds: impl Fn(Call) -> f64 + 'static) -> World {
        let domain = Domain::Integers { low: 0, high: values - 1, step: 1, log: false };
        let parameter = Parameter { name: "x".into(), domain, default: Some(Value::Int(0)), when: None };
        let space = Space::new(vec![parameter], Vec::new()).unwrap();
        let plan = Plan {
            baseline: space.defaults().unwrap(),
            space,
            baseline_is_candidate: true,
            baseline_is_guessed: false,
            aims: vec![TIME],
            inputs: vec![String::new()],
            trials: Some(trials),
            time: None,
            method: Method::Random,
            seed,
            tolerance: Some(0.0),
            timeout: None,
        };
        World {
            plan,
            slots: 1,
            seconds: Box::new(seconds),
            size: Box::new(|_| 1.0),
            prints: Box::new(|_| "right\n".into()),
            noise: 0.05,
            drift: 0.2,
            patience: usize::MAX,
            stored: Vec::new(),
            elapsed: 0.0,
        }
    }

    pub fn tune(&mut self) -> Findings {
        self.try_tune().unwrap()
    }

    pub fn try_tune(&mut self) -> anyhow::Result<Findings> {
        let clock = Cell::new(0.0);
        let mut random = fastrand::Rng::with_seed(self.plan.seed * 1000 + self.stored.len() as u64);
        let mut machine = Machine { world: self, clock: &clock, phase: random.f64(), random, running: Vec::new() };
        let mut user = User { clock: &clock, kept: Vec::new(), patience: self.patience };
        let findings = session::tune(&self.plan, self, &mut machine, &mut user, self.stored.clone(), Vec::new());
        self.stored.extend(user.kept);
        self.elapsed = clock.get();
        findings
    }
}

impl Subject for World {
    fn job(&self, config: Option<&Config>, input: usize, _: u64) -> anyhow::Result<Job> {
        Ok(Job { run: vec![config.map_or(0, x).to_string(), input.to_string()], ..Job::default() })
    }

    fn costs(&self, _: &Config, ran: &Ran) -> Result<Vec<f64>, String> {
        Ok(self.plan.aims.iter().map(|aim| if aim.is_wall_time { ran.seconds } else { ran.cpu_seconds }).collect())
    }
}

struct Machine<'a> {
    world: &'a World,
    clock: &'a Cell<f64>,
    random: fastrand::Rng,
    phase: f64,
    /// With the time at which each ends.
    running: Vec<(f64, u64, Ran)>,
}

impl Executor for Machine<'_> {
    fn slots(&self) -> usize {
        self.world.slots
    }

    fn submit(&mut self, id: u64, job: Job) -> anyhow::Result<()> {
        assert!(self.running.len() < self.world.slots);
        let (world, now) = (self.world, self.clock.get());
        let call = Call { x: job.run[0].parse()?, input: job.run[1].parse()?, now };
        let normal = (-2.0 * (1.0 - self.random.f64()).ln()).sqrt() * (TAU * self.random.f64()).cos();
        let slowing = 1.0 + world.drift * (0.5 + 0.5 * (TAU * (now / 200.0 + self.phase)).sin());
        let limit = job.limit.expect("every job has a limit").as_secs_f64();
        let (end, seconds) = match (world.seconds)(call) * slowing * (world.noise * normal).exp() {
            seconds if seconds.is_nan() => (End::Failed("it crashed".into()), 0.1),
            seconds if seconds > limit => (End::TimedOut, limit),
            seconds => (End::Finished, seconds),
        };
        let text = (world.prints)(call);
        let stdout = Output { digest: text.clone(), text: Some(text.clone()), tail: text };
        let ran = Ran { seconds, cpu_seconds: (world.size)(call), stdout, ..Ran::unmeasured(end) };
        self.running.push((now + seconds, id, ran));
        self.running.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(())
    }

    fn wait(&mut self, patience: Duration) -> anyhow::Result<Option<(u64, Ran)>> {
        assert!(!self.running.is_empty(), "a wait for nothing");
        let until = self.clock.get() + patience.as_secs_f64().max(1e-9);
        let ended = self.running.pop_if(|(end, ..)| *end <= until);
        self.clock.set(ended.as_ref().map_or(until, |(end, ..)| *end));
        Ok(ended.map(|(_, id, ran)| (id, ran)))
    }
}

struct User<'a> {
    clock: &'a Cell<f64>,
    kept: Vec<Trial>,
    patience: usize,
}

impl Host for User<'_> {
    fn elapsed(&self) -> Duration {
        Duration::from_secs_f64(self.clock.get())
    }

    fn is_interrupted(&self) -> bool {
        self.kept.len() >= self.patience
    }

    fn keep(&mut self, trial: &Trial) {
        self.kept.push(trial.clone());
    }

    fn show(&self, _: &Progress) {}
}
