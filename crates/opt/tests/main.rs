mod loop_opts;
