mod allocation;
mod files;
mod interpreted;
mod machines;
mod motion;
mod mutants;
mod profiles;
mod programs;
