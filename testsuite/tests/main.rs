mod allocation;
mod files;
mod interpreted;
mod machines;
mod motion;
mod profiles;
mod programs;
mod mutants;
