mod differential;
mod loop_opts;
mod support;
