use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::job::{launcher_job, rank_in};
use super::*;
use crate::record::{ProcessRecord, RegionRecord};

fn home() -> (tempfile::TempDir, Home) {
    let dir = tempfile::tempdir().unwrap();
    let home = Home::at(dir.path().join("state"));
    (dir, home)
}

fn record(pid: u32) -> ProcessRecord {
    ProcessRecord { pid, started: f64::from(pid), finished: true, ..ProcessRecord::default() }
}

#[test]
fn a_profile_comes_back_and_is_private() {
    let (_dir, home) = home();
    assert_eq!(home.load_profile(7), None);
    assert!(!home.path().exists());
    home.save_profile(7, &Profile::default()).unwrap();
    assert_eq!(home.load_profile(7), Some(Profile::default()));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([home.path(), &home.path().join("profiles"), &home.profile_path(7)].map(mode), [0o700, 0o700, 0o600]);
}

#[test]
fn a_bad_profile_is_no_profile() {
    let (_dir, home) = home();
    home.save_profile(7, &Profile::default()).unwrap();
    let path = home.profile_path(7);
    let good = fs::read_to_string(&path).unwrap();
    for bad in ["", &good[..good.len() - 1], &good.replace(":1,", ":2,"), &(good.clone() + &" ".repeat(1 << 20))] {
        fs::write(&path, bad).unwrap();
        assert_eq!(home.load_profile(7), None);
    }
    fs::remove_file(&path).unwrap();
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    assert_eq!(home.load_profile(7), None);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let (dir, _) = home();
    let path = dir.path().join("file");
    fs::write(&path, "old").unwrap();
    assert!(replace_file(&path, b"new", |_| Err(io::ErrorKind::StorageFull.into())).is_err());
    assert_eq!(fs::read_to_string(path).unwrap(), "old");
    assert_eq!(list(dir.path()).count(), 1);
}

#[test]
fn a_process_replaces_only_its_own_record() {
    let (_dir, home) = home();
    let run = RunId::fresh();
    let later = ProcessRecord { seconds: 2.0, ..record(1) };
    let elsewhere = ProcessRecord { host: "../other".into(), ..record(1) };
    for record in [&record(1), &later, &elsewhere] {
        home.save_record(&run, record).unwrap();
    }
    let records = home.load_run(&run).records;
    assert!(records.len() == 2 && records.contains(&later) && records.contains(&elsewhere));
}

#[test]
fn a_huge_record_keeps_its_dearest_regions() {
    let (_dir, home) = home();
    let regions = (0..20_000).map(|i| RegionRecord { seconds: f64::from(i), ..RegionRecord::default() }).collect();
    let run = RunId::fresh();
    home.save_record(&run, &ProcessRecord { regions, ..record(1) }).unwrap();
    let kept = &home.load_run(&run).records[0];
    assert_eq!((kept.regions[0].seconds, kept.notes.len()), (19_999.0, 1));
    assert!((1000..20_000).contains(&kept.regions.len()));
}

#[test]
fn brief_processes_are_capped_and_leave_room_for_a_long_one() {
    let (_dir, home) = home();
    let run = RunId::fresh();
    let cap = runs::MAX_BRIEF_PROCESSES;
    assert_eq!((0..cap as u32 + 50).filter(|&pid| home.save_record(&run, &record(pid)).is_ok()).count(), cap);
    home.save_record(&run, &record(0)).unwrap();
    home.save_record(&run, &ProcessRecord { seconds: 60.0, ..record(99_999) }).unwrap();
    let kept = home.load_run(&run);
    assert_eq!((kept.records.len(), kept.left_out, kept.damaged), (cap + 1, 50, 0));
}

#[test]
fn pruning_removes_the_oldest_and_only_our_files() {
    let (_dir, home) = home();
    let foreign = home.path().join("runs/thesis");
    fs::create_dir_all(&foreign).unwrap();
    let date =
        |path: &Path, seconds| fs::File::open(path).unwrap().set_modified(UNIX_EPOCH + Duration::from_secs(seconds));
    date(&foreign, 0).unwrap();
    let runs: Vec<_> = (0..=MAX_RUNS).map(|i| RunId::named(&i.to_string())).collect();
    for (age, run) in runs.iter().enumerate() {
        home.save_record(run, &record(1000 - age as u32)).unwrap();
        date(&home.path().join(format!("runs/{run}")), 1000 - age as u64).unwrap();
    }
    (0..300).for_each(|key| home.save_profile(key, &Profile::default()).unwrap());
    home.prune();
    assert_eq!(home.runs(), runs[..24]);
    assert_eq!(list(&home.path().join("profiles")).count(), 192);
    assert!(foreign.exists());
}

#[test]
fn a_run_from_the_future_does_not_stay_the_last() {
    let (_dir, home) = home();
    let (sane, future) = (RunId::named("sane"), RunId::named("future"));
    home.save_record(&sane, &record(5)).unwrap();
    home.save_record(&future, &ProcessRecord { started: 1e11, ..record(6) }).unwrap();
    assert_eq!(home.runs(), [sane, future]);
}

fn launched(variables: &str) -> (Option<RunId>, Option<u32>) {
    let get =
        |name: &str| variables.split(' ').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.into()));
    (launcher_job(&get), rank_in(&get))
}

#[test]
fn ranks_share_a_run_and_jobs_do_not() {
    for (job, rank) in [
        ("PMIX_NAMESPACE=", "PMIX_RANK="),
        ("SLURM_JOB_ID=1 SLURM_STEP_ID=0 OMPI_MCA_ess_base_jobid=", "OMPI_COMM_WORLD_RANK="),
        ("I_MPI_HYDRA_UUID=", "PMI_RANK="),
        ("SLURM_JOB_ID=1 SLURM_STEP_ID=", "SLURM_PROCID="),
        ("SLURM_PTY_PORT=9 SLURM_STEP_NUM_TASKS=2 SLURM_STEP_ID=0 SLURM_JOB_ID=", "SLURM_PROCID="),
    ] {
        let [a, b, other] = [(5, 0), (5, 1), (6, 0)].map(|(j, r)| launched(&format!("{job}{j} {rank}{r}")));
        assert!(a.0.is_some() && a.0 == b.0 && a.0 != other.0, "{job}");
        assert_eq!((a.1, b.1), (Some(0), Some(1)));
    }
}

#[test]
fn a_slurm_script_or_shell_is_not_a_launch() {
    for more in ["", "SLURM_STEP_ID=4294967290", "SLURM_STEP_ID=0 SLURM_PTY_PORT=9 SLURM_STEP_NUM_TASKS=1"] {
        assert_eq!(launched(&format!("SLURM_JOB_ID=1 SLURM_PROCID=0 {more}")), (None, None));
    }
}

#[test]
fn any_name_gives_an_id_that_prints_as_itself() {
    let run = RunId::named("../../etc");
    assert_eq!(RunId::parse(&run.to_string()), Some(run));
    assert_eq!(RunId::named(&run.to_string()), run);
}
