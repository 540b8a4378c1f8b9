mod allocation;
mod files;
mod interpreted;
mod machines;
mod programs;
