"""One module per workload set. Each defines SET, a `workload.WorkloadSet`."""
