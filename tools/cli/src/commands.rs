//! What each command does, in terms of the library.

use crate::arguments::{Arguments, Build, Command, Compile, Emit, Run};
use crate::output;
use vliw::ir::Module;
use vliw::{Compiled, Error, Options, Target};

pub fn execute(arguments: Arguments) -> Result<(), Error> {
    match arguments.command {
        Command::Compile(command) => compile(&command),
        Command::Run(command) => run(&command),
        Command::Compare(command) => command.execute(),
        Command::Explain(command) => command.execute(),
        Command::Graph(command) => command.execute(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::with_choices(), "vliw", &mut script);
            output::print(String::from_utf8_lossy(&script))
        }
        Command::Target(command) => crate::target::execute(&command),
    }
}

pub fn build<'a>(
    build: &Build,
    target: &'a Target,
    options: &Options,
) -> Result<Compiled<'a>, Error> {
    compile_timed(build, &build.program(target)?, target, options)
}

fn compile_timed<'a>(
    build: &Build,
    program: &Module,
    target: &'a Target,
    options: &Options,
) -> Result<Compiled<'a>, Error> {
    let compiled = vliw::compile(program, target, options)?;
    for (pass, time) in compiled.times.iter().filter(|_| build.time_passes) {
        eprintln!("{pass:<14}{:>10.2} ms", time.as_secs_f64() * 1e3);
    }
    Ok(compiled)
}

fn compile(command: &Compile) -> Result<(), Error> {
    let options = Options { stop_after: command.stop_after.clone(), ..command.build.options()? };
    let target = command.build.target()?;
    let compiled = build(&command.build, &target, &options)?;
    let text = match command.emit.unwrap_or(if command.stop_after.is_some() {
        Emit::Ir
    } else {
        Emit::Asm
    }) {
        Emit::Asm => compiled.assembly()?,
        Emit::Ir => compiled.ir(),
    };
    // The process is about to end, and freeing a large program piece by piece takes time.
    std::mem::forget(compiled);
    output::deliver(command.output.as_deref(), &text)
}

fn run(command: &Run) -> Result<(), Error> {
    let keep = command.execution.functions().collect();
    let (options, target) = (Options { keep, ..command.build.options()? }, command.build.target()?);
    let (run, machine) = command.execution.options()?;
    let program = command.build.program(&target)?;
    let compiled = compile_timed(&command.build, &program, &target, &options)?;
    let image = compiled.image()?;
    if command.trace {
        // A fault shows again in the checked run, which knows whose it is.
        output::stream(command.json, |out| {
            _ = vliw::sim::simulate_traced(&image, &target, &run, &machine, out);
        })?;
    }
    let outcome = compiled.run_image(&image, &run, &machine);
    match &outcome {
        Ok(vliw::Run { stdout, stderr, .. })
        | Err(Error::Fault(vliw::sim::Fault { stdout, stderr, .. })) => {
            output::relay(if command.json { &[] } else { stdout }, stderr)?;
        }
        Err(_) => {}
    }
    let report = vliw::report::RunReport::new(&compiled.functions, &image, &outcome?);
    if let Some(path) = &command.profile_out {
        output::replace(path, &vliw::Profile::record(&program, &run)?.to_json())?;
    }
    output::print(if command.json {
        serde_json::json!(report).to_string() + "\n"
    } else {
        report.to_string()
    })
}
