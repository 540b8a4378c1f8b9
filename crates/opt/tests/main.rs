mod differential;
mod division;
mod files;
mod loop_opts;
mod support;
