//! A search's result as one JSON object.

use serde_json::{Map, Value, json};
use trimtab_space::params::Config;
use trimtab_tune::session::{Evaluated, Findings, Gain};
use trimtab_tune::spec::Spec;

pub fn render(spec: &Spec, findings: &Findings) -> Value {
    let baseline_config = if spec.has_baseline_command() { &Config::new() } else { &spec.baseline };
    let scored =
        |config: Option<&Config>, costs: Option<&Vec<f64>>| scored(spec, config.unwrap_or(baseline_config), costs);
    let winner_gain = findings.winner().and(findings.gains.first());

    let mut best = scored(findings.winner(), findings.best_costs().as_ref());
    best["is_baseline"] = findings.winner().is_none().into();
    best["command"] = command(spec, findings).into();
    let inputs =
        spec.inputs.iter().zip(&findings.input_gains).filter(|_| spec.inputs.len() > 1 && winner_gain.is_some());
    let objectives = spec.objectives.iter().map(|aim| json!({"name": aim.name(), "unit": aim.unit()}));
    let importance = findings.importance.iter().map(|(name, share)| (name.clone(), json!(share)));
    json!({
        "best": best,
        "baseline": scored(None, findings.baseline.as_ref()),
        "verdict": findings.verdict,
        "stop": findings.stop,
        "gain": winner_gain.map(gain),
        "pairs": findings.pairs,
        "inputs": inputs.map(|(input, on_input)| (input.name.clone(), gain(on_input))).collect::<Map<_, _>>(),
        "worst_input": worst_input(spec, findings).map(|(name, _)| name),
        "objectives": objectives.collect::<Value>(),
        "front": findings.front.iter().map(|(config, costs)| scored(config.as_ref(), Some(costs))).collect::<Value>(),
        "importance": importance.collect::<Map<_, _>>(),
        "output_compared": spec.check.is_on && !findings.is_check_blind,
        "output_ignored": findings.ignored,
        "seconds": findings.spent,
        "trials": findings.trials.iter().map(|trial| evaluated(spec, trial)).collect::<Value>(),
        "repeats": findings.repeats.iter().map(|repeat| evaluated(spec, repeat)).collect::<Value>(),
    })
}

/// The command line of the best config.
pub fn command(spec: &Spec, findings: &Findings) -> String {
    findings.winner().map_or_else(|| spec.baseline_line(), |config| spec.command_line(config))
}

/// Among several inputs, the one on which the winner does worst beside the baseline.
pub fn worst_input<'a>(spec: &'a Spec, findings: &'a Findings) -> Option<(&'a str, &'a Gain)> {
    findings.winner().filter(|_| spec.inputs.len() > 1)?;
    let loss = |gain: &Gain| (gain.cost - gain.baseline) / gain.baseline.abs().max(f64::MIN_POSITIVE);
    let named = spec.inputs.iter().map(|input| &*input.name).zip(&findings.input_gains);
    named.max_by(|(_, a), (_, b)| loss(a).total_cmp(&loss(b)))
}

fn scored(spec: &Spec, config: &Config, costs: Option<&Vec<f64>>) -> Value {
    let values = |costs: &Vec<f64>| -> Map<_, _> {
        spec.objectives.iter().zip(costs).map(|(aim, &cost)| (aim.name().into(), json!(aim.shown(cost)))).collect()
    };
    json!({"config": config, "cost": costs.map(|costs| costs[0]), "costs": costs, "values": costs.map(values)})
}

fn evaluated(spec: &Spec, evaluated: &Evaluated) -> Value {
    let is_own_command = spec.has_baseline_command() && evaluated.role == trimtab_store::Role::Baseline;
    let config = if is_own_command { &Config::new() } else { &evaluated.config };
    let mut object = scored(spec, config, evaluated.costs.as_ref());
    object["role"] = json!(evaluated.role);
    object["status"] = evaluated.setback.as_ref().map_or("ok".into(), |(cause, _)| json!(cause));
    object["note"] = json!(evaluated.setback.as_ref().map(|(_, note)| note));
    object["seconds"] = evaluated.seconds.into();
    object
}

fn gain(gain: &Gain) -> Value {
    let [cheapest, dearest] = gain.interval.map_or([None; 2], |ends| ends.map(|cost| gain.factor(cost)));
    json!({
        "baseline": gain.baseline,
        "cost": gain.cost,
        "cost_interval": gain.interval,
        "factor": gain.factor(gain.cost),
        "low": dearest,
        "high": cheapest,
    })
}
