mod interpreted;
