use crate::sandbox::Sandbox;

#[test]
fn it_sets_what_run_sets_however_often_it_is_evaluated() {
    let sandbox = Sandbox::new();
    let setup = r#"export TRIMTAB_HOME="it's;\"odd\"" LD_PRELOAD=libm.so.6 ASAN_OPTIONS='a='\''$(false) `b`'"#;
    let show = "printenv LD_PRELOAD ASAN_OPTIONS TRIMTAB_HOME";
    let run = sandbox.output(&format!(r#"{setup}; "$T" run {show}"#));
    assert!(run.contains("odd\"/lib/"), "{run}");
    assert_eq!(sandbox.output(&format!(r#"{setup}; eval "$("$T" env)"; eval "$("$T" env)"; {show}"#)), run);
}

#[test]
fn it_is_silent_when_off_and_opens_no_run() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.output(r#"TRIMTAB=off "$T" env; eval "$("$T" env)"; printf %s "$TRIMTAB_RUN""#), "");
    assert_eq!(sandbox.home().runs(), []);
}
