### The verdict, the findings, and what a reader must know to trust them. $device is GPU or CPU.

verdict_loader_bound = loader-bound
verdict_overhead_bound = overhead-bound
verdict_mixed = mixed
verdict_gpu_bound = gpu-bound
verdict_cpu_bound = cpu-bound

headline_dry_run = The loader alone delivers { $speed } images a second.
headline_loader_bound = The { $device } is starved: it waits for data { $starved } of the time.
headline_overhead_bound = The { $device } has data, but idles { $idle } of the time between launches.
headline_mixed = The { $device } is mostly fed, but waits for data { $starved } of the time.
headline_device_bound = The { $device } is fed: it is busy { $busy } of the time, and the loader keeps up.

finding_slow_loading = Loading a batch takes { $load }, and training on it { $train }. The largest part of loading is { $stage }, at { $share }.
finding_slow_loading_alone = Loading a batch takes { $load }. The largest part of loading is { $stage }, at { $share }.
finding_not_starved = More workers will not help: the { $device } is not waiting for data.
finding_cores_taken = More workers will not help: loading is computation, and the { $cores ->
        [one] one core is
       *[other] { $cores } cores are
    } already taken.
finding_isolated_waits = More workers will not help: the waits are at the starts of epochs or behind single slow batches.
finding_spare_workers = You can cut to num_workers={ $workers } at no loss of speed.
finding_many_submits = Launching and synchronising cost { $time } a step, in { $submits } submits. fuse=true needs only one.
finding_small_batches = Launching and synchronising cost { $time } a step. A larger batch_size spreads that over more images.

remedy_more_workers = Set num_workers={ $value } to load more batches at once: predicted { $speed } images/s, { $gain }× as fast.
remedy_fewer_workers = Set num_workers={ $value } to free the cores: predicted { $speed } images/s, { $gain }× as fast.
remedy_persistent_workers = Set persistent_workers=true to start the workers only once: predicted { $speed } images/s, { $gain }× as fast.
remedy_prefetch_factor = Set prefetch_factor={ $value } to ride out slow batches: predicted { $speed } images/s, { $gain }× as fast.
remedy_out_of_order = Set in_order=false so that a slow batch does not hold up the rest: predicted { $speed } images/s, { $gain }× as fast.
remedy_steps_in_flight = Set steps_in_flight={ $value } to go on while the GPU works: predicted { $speed } images/s, { $gain }× as fast.
remedy_cache = Set cache=memory to read and decode each image only once: predicted { $speed } images/s, { $gain }× as fast.
remedy_other = Set { $setting }={ $value }: predicted { $speed } images/s, { $gain }× as fast.

stage_starting = starting
stage_starting_workers = starting workers
stage_starting_workers_simulated = starting workers (simulated)
stage_simulated_read = simulated read latency
stage_reading = reading
stage_decoding = decoding
stage_augmenting = augmenting and normalising
stage_simulated_work = simulated CPU work
away_hidden = tab hidden
away_asleep = asleep

notice_simulated = Simulated costs are in use: { $costs }.
notice_too_many_workers = There are more workers ({ $workers }) than cores ({ $cores }). That helps only while they wait, not while they compute.
notice_dry_run = This is a dry run: batches are loaded, and nothing is trained.
notice_no_gpu = Training on the CPU. { $cause }
notice_software_adapter = This adapter is software: the "GPU" shares the CPU's cores with the loader.
notice_estimated_timing = GPU times are estimated from submit and completion, not read from timestamp queries.
notice_away = The figures leave out { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    } during which the tab was hidden or the machine slept.
