//! Which job a process belongs to, and its rank in it.

use std::os::unix::process::parent_id;
use std::time::SystemTime;
use std::{env, fmt, fs, process};

use super::since_1970;
use crate::fnv;

/// The variable through which children inherit their run.
pub const RUN_VARIABLE: &str = "TRIMTAB_RUN";

/// The identity of a whole job. It is a so it gives away no job id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RunId(u64);

impl RunId {
    /// This process's run: the inherited one, else its launcher's job, else its process group.
    pub fn current() -> RunId {
        RunId::inherited().or_else(|| launcher_job(&variable)).unwrap_or_else(process_group)
    }

    /// The run that `trimtab run` joins or opens.
    pub fn for_command() -> RunId {
        RunId::inherited().or_else(|| launcher_job(&variable)).or_else(batch_of_commands).unwrap_or_else(RunId::fresh)
    }

    /// The run named by [`RUN_VARIABLE`].
    pub fn inherited() -> Option<RunId> {
        variable(RUN_VARIABLE).map(|name| RunId::named(&name))
    }

    /// A run that nothing else belongs to.
    pub fn fresh() -> RunId {
        RunId(fnv([boot(), process::id().to_string(), since_1970(SystemTime::now()).as_nanos().to_string()]))
    }

    /// The run that prints as `name`, or else one that stands for that name.
    pub fn named(name: &str) -> RunId {
        RunId::parse(name).unwrap_or_else(|| RunId(fnv([name])))
    }

    pub(super) fn parse(text: &str) -> Option<RunId> {
        let digits = text.len() == 16 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        u64::from_str_radix(text, 16).ok().filter(|_| digits).map(RunId)
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// This process's rank under Open MPI, PMIx, MPICH or Slurm.
pub fn rank() -> Option<u32> {
    rank_in(&variable)
}

/// A few facts on a live process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProcessStat {
    /// The first 15 bytes of its name.
    pub name: String,
    /// Whether it has exited and only waits to be reaped.
    pub exited: bool,
    /// Its parent's id.
    pub parent: u32,
    /// Its process group.
    pub group: u32,
    /// Its session.
    pub session: u32,
    /// When it started, in clock ticks since boot. This tells it from other holders of its id.
    pub start_ticks: u64,
}

impl ProcessStat {
    /// Reads `/proc/PID/stat`.
    pub fn of(pid: impl fmt::Display) -> Option<ProcessStat> {
        let bytes = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let (name, rest) = text.split_once('(')?.1.rsplit_once(')')?;
        let field = |index| rest.split_ascii_whitespace().nth(index);
        Some(ProcessStat {
            name: name.to_owned(),
            // A main thread that called `pthread_exit` is a zombie too, but others go on.
            exited: matches!(field(0)?, "Z" | "X") && matches!(field(17)?, "0" | "1"),
            parent: field(1)?.parse().ok()?,
            group: field(2)?.parse().ok()?,
            session: field(3)?.parse().ok()?,
            start_ticks: field(19)?.parse().ok()?,
        })
    }
}

pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

fn variable(name: &str) -> Option<String> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

pub(super) fn rank_in(get: Variables) -> Option<u32> {
    let number = |name| get(name)?.parse().ok();
    let mpi = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PMI_ID"].into_iter().find_map(number);
    mpi.or_else(|| slurm_step(get).and_then(|_| number("SLURM_PROCID")))
}

/// `mpirun` comes before Slurm, since it starts its remote helpers as a Slurm step that its local ranks are not in.
pub(super) fn launcher_job(get: Variables) -> Option<RunId> {
    open_mpi_job(get).or_else(|| hydra_job(get)).or_else(|| slurm_step(get))
}

fn open_mpi_job(get: Variables) -> Option<RunId> {
    let job = get("PMIX_NAMESPACE").or_else(|| get("OMPI_MCA_ess_base_jobid"));
    let job = job.filter(|name| !name.starts_with("slurm."))?;
    // Open MPI 4's job ids have only 16 bits. The launcher's address tells them apart.
    Some(RunId(fnv([job, get("OMPI_MCA_orte_hnp_uri").unwrap_or_default()])))
}

/// Hydra puts no job id in the environment, but every host's proxy is told the same port of `mpiexec`.
fn hydra_job(get: Variables) -> Option<RunId> {
    get("PMI_RANK").or_else(|| get("PMI_ID"))?;
    if let Some(job) = get("I_MPI_HYDRA_UUID").or_else(|| get("PMI_JOBID")).filter(|_| get("SLURM_JOB_ID").is_none()) {
        return Some(RunId(fnv([job])));
    }
    let mut pid = parent_id();
    for _ in 0..32 {
        let stat = ProcessStat::of(pid)?;
        if stat.name == "hydra_pmi_proxy" {
            let words = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
            let port = words.split(|&byte| byte == 0).skip_while(|word| word != b"--control-port").nth(1)?;
            return Some(RunId(fnv([b"hydra", port])));
        }
        pid = stat.parent;
    }
    None
}

fn slurm_step(get: Variables) -> Option<RunId> {
    const FIRST_SPECIAL_STEP: u32 = 0xffff_fff0;
    let step = get("SLURM_STEP_ID")?.parse().ok().filter(|&step: &u32| step < FIRST_SPECIAL_STEP)?;
    // `srun --pty bash` is a step too, but each command typed there is a job of its own.
    if get("SLURM_PTY_PORT").is_some() && get("SLURM_STEP_NUM_TASKS").is_none_or(|tasks| tasks == "1") {
        return None;
    }
    Some(RunId(fnv([get("SLURM_CLUSTER_NAME").unwrap_or_default(), get("SLURM_JOB_ID")?, step.to_string()])))
}

/// `xargs` and GNU `parallel` run one command over many inputs, which is one job. A shell's commands are not.
fn batch_of_commands() -> Option<RunId> {
    let driver = |pid: u32| Some((pid, ProcessStat::of(pid)?));
    let (pid, stat) = driver(parent_id())
        .filter(|(_, stat)| stat.name == "xargs")
        .or_else(|| driver(variable("PARALLEL_PID")?.parse().ok()?))?;
    Some(RunId(fnv([boot(), format!("batch {pid} {}", stat.start_ticks)])))
}

fn process_group() -> RunId {
    let Some(own) = ProcessStat::of("self") else { return RunId::fresh() };
    // The leader may be gone, or outside a container.
    let since = [own.group, own.session, 1].into_iter().find_map(ProcessStat::of).map_or(0, |stat| stat.start_ticks);
    RunId(fnv([boot(), format!("group {} {since}", own.group)]))
}

fn boot() -> String {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default()
}
