//! What each command does, in terms of the library.

use crate::arguments::{Arguments, Build, Command, Compile, Emit, Run, TargetCommand};
use crate::output;
use vliw::{Compiled, Error, MachineOptions, Options, RunOptions, Target};

pub fn execute(arguments: Arguments) -> Result<(), Error> {
    match arguments.command {
        Command::Compile(command) => compile(&command),
        Command::Run(command) => run(&command),
        Command::Explain(command) => {
            let target = vliw::load_target(&command.target)?;
            output::print(vliw::report::explain(
                &build(&command, &target, &command.options()?)?.functions,
            ))
        }
        Command::Target(command) => target(&command),
    }
}

fn build<'a>(build: &Build, target: &'a Target, options: &Options) -> Result<Compiled<'a>, Error> {
    let program = vliw::load(&build.files, target, &build.c_options())?;
    let compiled = vliw::compile(&program, target, options)?;
    for (pass, time) in compiled.times.iter().filter(|_| build.time_passes) {
        eprintln!("{pass:<14}{:>10.2} ms", time.as_secs_f64() * 1e3);
    }
    Ok(compiled)
}

fn compile(command: &Compile) -> Result<(), Error> {
    let options = Options { stop_after: command.stop_after.clone(), ..command.build.options()? };
    let target = vliw::load_target(&command.build.target)?;
    let compiled = build(&command.build, &target, &options)?;
    let text = match command.emit.unwrap_or(if command.stop_after.is_some() {
        Emit::Ir
    } else {
        Emit::Asm
    }) {
        Emit::Asm => compiled.assembly()?,
        Emit::Ir => compiled.ir(),
    };
    command
        .output
        .as_ref()
        .map_or_else(|| output::print(&text), |path| output::replace(path, &text))
}

fn run(command: &Run) -> Result<(), Error> {
    let keep = command.measure.iter().chain([&command.entry]).cloned().collect();
    let options = Options { keep, ..command.build.options()? };
    let target = vliw::load_target(&command.build.target)?;
    let read = |path: &std::path::PathBuf| {
        std::fs::read(path).map_err(|cause| Error::Read { path: path.display().to_string(), cause })
    };
    let run = RunOptions {
        entry: command.entry.clone(),
        args: vliw::sim::Arguments::Strings(command.args.clone()),
        stdin: command.stdin.as_ref().map(read).transpose()?.unwrap_or_default(),
        step_limit: command.max_cycles.saturating_mul(4 * u64::from(target.issue.width())),
        memory_limit: command.max_memory << 20,
    };
    let machine = MachineOptions {
        measure: command.measure.clone(),
        cycle_limit: command.max_cycles,
        ..MachineOptions::default()
    };
    let compiled = build(&command.build, &target, &options)?;
    let image = compiled.image()?;
    let outcome = compiled.run_image(&image, &run, &machine);
    match &outcome {
        Ok(vliw::Run { stdout, stderr, .. })
        | Err(Error::Fault(vliw::sim::Fault { stdout, stderr, .. })) => {
            output::relay(if command.json { &[] } else { stdout }, stderr)?;
        }
        Err(_) => {}
    }
    let report = vliw::report::RunReport::new(&compiled.functions, &image, &outcome?);
    output::print(if command.json {
        serde_json::json!(report).to_string() + "\n"
    } else {
        report.to_string()
    })
}

fn target(command: &TargetCommand) -> Result<(), Error> {
    match command {
        TargetCommand::List => {
            let line = |(name, _): &(&str, &str)| {
                Ok(format!("{name:<10}{}\n", vliw::load_target(name)?.about))
            };
            output::print(
                vliw::targets::BUILT_IN.iter().map(line).collect::<Result<String, Error>>()?,
            )
        }
        TargetCommand::Show { target, source: true } => output::print(
            vliw::targets::source(target)
                .ok_or_else(|| Error::Usage(format!("`{target}` is not a built-in machine")))?,
        ),
        TargetCommand::Show { target, source: false } => {
            output::print(vliw::report::describe_target(&vliw::load_target(target)?))
        }
        TargetCommand::Check { target } => {
            let target = vliw::load_target(target)?;
            output::print(format!(
                "{}: valid, with {} instructions\n",
                target.name,
                target.instrs.len()
            ))
        }
    }
}
