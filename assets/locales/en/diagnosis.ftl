### The verdict, the findings, and what a reader must know to trust them. $device is GPU or CPU.

verdict_loader_bound = loader-bound
verdict_overhead_bound = overhead-bound
verdict_mixed = mixed
verdict_unknown = unknown
verdict_gpu_bound = gpu-bound
verdict_cpu_bound = cpu-bound

headline_dry_run = The loader alone delivers { $speed } images a second.
headline_too_short = This run is too short to tell.
headline_failed = This run failed before its speed could be told.
headline_loader_bound = The { $device } is starved: it waits for data { $starved } of the time.
headline_loop_waits = The training loop waits for data { $starved } of the time.
headline_overhead_bound = The { $device } has data, but idles { $idle } of the time between launches.
headline_idle_of_unknown_cause = The { $device } is idle { $idle } of the time, and this trace cannot tell whether it waits for data.
headline_busy = The { $device } is busy { $busy } of the time.
headline_mixed = The { $device } is mostly fed, but waits for data { $starved } of the time.
headline_device_bound = The { $device } is fed: it is busy { $busy } of the time, and the loader keeps up.

finding_slow_loading = Loading a batch takes { $load }, and training on it { $train }. The largest part of loading is { $stage }, at { $share }.
finding_slow_loading_alone = Loading a batch takes { $load }. The largest part of loading is { $stage }, at { $share }.
finding_not_starved = More workers will not help: the { $device } is not waiting for data ({ $starved } of the time).
finding_cores_taken = More workers will not help: loading is computation, and the { $cores ->
        [one] one core is
       *[other] { $cores } cores are
    } already taken ({ $used } in use).
finding_short_epochs = More workers will not help: an epoch has only { COUNT($batches) } { $batches ->
        [one] batch
       *[other] batches
    }, and nothing is loaded ahead across its end.
finding_slow_batches = More workers will not help: the waits are behind single batches, which take up to { $factor } times as long as the rest.
finding_at_the_limit = More workers would help, but 64 is the most that there can be.
finding_no_gain = More workers will not help: they are predicted to gain less than 5%.
finding_spare_workers = You can cut to num_workers={ $workers } and be about as fast: predicted { $speed } images/s.
finding_many_submits = Launching and synchronising cost { $time } a step, in { $submits } submits. fuse=true needs only one.
finding_small_batches = Launching and synchronising cost { $time } a step. A larger batch_size spreads that over more images.

remedy_more_workers = Set num_workers={ $value } to load more batches at once: predicted { $speed } images/s, { $gain }× as fast.
remedy_persistent_workers = Set persistent_workers=true to start the workers only once: predicted { $speed } images/s, { $gain }× as fast.
remedy_prefetch_factor = Set prefetch_factor={ $value } to ride out batches that take up to { $factor } times as long as the rest: predicted { $speed } images/s, { $gain }× as fast.
remedy_out_of_order = Set in_order=false so that a batch that takes { $factor } times as long does not hold up the rest: predicted { $speed } images/s, { $gain }× as fast.
remedy_steps_in_flight = Set steps_in_flight={ $value } to go on while the GPU works: predicted { $speed } images/s, { $gain }× as fast.
remedy_cache = Set cache=memory to read and decode each image only once: predicted { $speed } images/s, { $gain }× as fast.
remedy_other = Set { $setting }={ $value }: predicted { $speed } images/s, { $gain }× as fast.
remedy_slow_input = Make that part cheaper, or do it once before training.
remedy_slow_storage = Read from faster storage, or hold the data in memory.
price_in_cores = That takes { $cores } cores.
price_in_cores_and_memory = That takes { $cores } cores, and up to { $memory } for images that are loaded ahead.

doubt_too_short = A long run may be faster or slower than this one, so nothing is predicted. Set steps={ $steps }, which takes about { $time }.
doubt_cores_taken = The cores are taken by other programs: this run got only { $share } of the CPU time that it was ready for. Close them and run again.
doubt_cores_taken_no_predictions = The cores are taken by other programs: this run got only { $share } of the CPU time that it was ready for. Nothing is predicted until you close them and run again.
doubt_not_reproduced = Nothing is predicted, because the model does not reproduce this run: it gives { $modelled } images/s where { $measured } were measured. The machine's speed may have changed meanwhile.

stage_starting = starting
stage_starting_workers = starting workers
stage_starting_workers_simulated = starting workers (simulated)
stage_simulated_read = simulated read latency
stage_reading = reading
stage_decoding = decoding
stage_augmenting = augmenting and normalising
stage_simulated_work = simulated CPU work
stage_transforming = transforms
stage_collating = collating
stage_computing = other work of the data set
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
notice_simulated_gpu = The GPU is simulated: batches are really loaded, and nothing is trained.
notice_coarse_clocks = The clocks are made as coarse as a browser's, by LOADERLAB_COARSE_CLOCKS.
notice_browsers_gpu = On Windows this browser always uses the GPU that it draws with, here { $adapter }. If the computer has a faster one, turn on chrome://flags/#force-high-performance-gpu and restart the browser.
notice_rounded_cores = Safari tells a page of 4 or 8 cores, whatever there are. Predictions for loading that computes take its { $cores } on trust.
notice_own_pipeline = These figures are for loaderlab's own decoder and model, on images brought to 32 × 32. A PyTorch job on the same files loads differently, and may need many more workers.
notice_page_cache = Opening the data has just read its files, so reads come from the system's page cache, as far as they fit in it. Storage that is cold is slower: read_latency_ms simulates that.
notice_classes_left_out = train_limit={ $limit } takes the first images, and some classes are not among them. balanced=true takes as many of each class.
headline_pauses = The { $device } has data, but stands still in pauses { $share } of the time.
headline_host_work = The { $device } has data, but waits for the loop's own code { $share } of the time.
cause_pauses = Pauses, as for checkpoints
remedy_host_work = The loop's own code, which host_work_ms simulates, holds up the next step. In a real job, work out a metric once an epoch.
remedy_pauses = The loop stops for the pauses that pause_ms simulates. In a real job, save or validate less often, or write in the background.
finding_waits_for_slow_batches = Most of the waiting is for a few batches that take far longer than the rest.
finding_waits_for_new_workers = Most of the waiting is at the start of an epoch, while new workers start.
