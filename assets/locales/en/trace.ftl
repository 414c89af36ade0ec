### A user's own job: opening its trace, and what is said of it.

trace_opening = Opening the trace
trace_reading = Reading { $name }
trace_reader_died = The trace reader stopped
trace_sample_name = the sample, a simulated job
trace_unnamed = the earlier trace
trace_drop_here = Or drop a trace anywhere.
trace_stays_here = Traces are read on this computer. Nothing is uploaded.
rank_numbered = Rank { $rank }

## Refusals

trace_is_empty = It is empty. A profiler writes its trace only when its schedule ends, so let the job run until then.
trace_is_not_json = It is not a trace, which is JSON or gzipped JSON. torch.profiler's export_chrome_trace() writes one.
trace_has_no_events = It is JSON, but no trace: it has no traceEvents. torch.profiler's export_chrome_trace() writes one.
trace_is_not_pytorchs = It has no operator, kernel or step of PyTorch's. Record the training loop with torch.profiler, and call step() often enough for its schedule to become active.
trace_is_a_report = It is one of loaderlab's own reports, not a trace. Open it as a report, as "loaderlab report" does.
trace_is_execution_trace = It is an execution trace, from ExecutionTraceObserver, which has a graph of operators and no times. Use the file that torch.profiler's export_chrome_trace() writes.
trace_is_memory_snapshot = It is a memory snapshot, which is for PyTorch's memory viewer and has no steps. Use the file that torch.profiler's export_chrome_trace() writes.
trace_is_pickle = It is a Python pickle, such as a memory snapshot. Use the JSON file that torch.profiler's export_chrome_trace() writes.
trace_is_tensorboard = It holds TensorBoard events, such as losses. Use the .pt.trace.json file that torch.profiler's tensorboard_trace_handler() writes, often in the same folder.
trace_is_nsight = It is an Nsight report, or a database such as Nsight exports. Record the job with torch.profiler, and use the file that its export_chrome_trace() writes.
trace_is_archive = It is an archive with no trace in it. Traces are named .json, .json.gz or .json.zst.
trace_archive_is_damaged = It cannot be unpacked ({ $cause }). Fetch it again, or unpack it and open the traces in it.
trace_is_utf16 = It is UTF-16 text, as PowerShell's > writes. Use the file as the profiler wrote it, or save it as UTF-8.
trace_folder_is_empty = It has no files. Traces are named .json, .json.gz or .json.zst.
trace_too_large = It is larger than the { $limit } that can be read. Profile fewer steps, or turn with_stack off.
trace_expands_too_far = It unpacks to more than { $times } times its size, which no real trace does. If it is one, unpack it first.
trace_value_too_large = One value in it is longer than { $limit }, which no real trace has. Record it again with torch.profiler.
trace_nests_too_deep = Its JSON is nested more than { $limit } deep, which no real trace is. Record it again with torch.profiler.
trace_too_many_events = It has more than the { COUNT($events) } events or { COUNT($threads) } threads that can be held. Profile fewer steps.
trace_too_many_steps = It has more than the { COUNT($limit) } steps that can be held. Profile fewer.
trace_too_many_files = It has more than { COUNT($limit) } traces. Open the folder of one run.
trace_cut_before_a_step = It is cut off before its first whole step, as when a job is killed while it writes the trace. Record it again.
trace_has_no_steps = It has no steps. Record it again.
trace_damaged = It is damaged ({ $cause }). Record it again, or open the trace that it was made from.
trace_impossible_figures = It is damaged: it has settings or times that no job can have. Record it again.

## Causes and remedies

cause_loader = Starved by the loader
cause_loading = Loading
cause_synchronisation = Synchronisation
cause_blocking_copy = Blocking copy
cause_launching = Launching small kernels
cause_host_code = Host code
cause_other_ranks = Waiting for other ranks
cause_unexplained = Unexplained
place_in_code = { $operator } in { $code }
place_between_operators = Python between operators
part_storage = waiting for storage
part_opening = opening files
part_handing_over = handing over from a worker
part_pinning = pinning

headline_no_gpu_no_loader = A step takes { $time }, but this trace has neither the GPU nor the loader.
headline_no_gpu_fed = The training loop is not starved: it waits for data { $share } of the time. No GPU was traced.
headline_no_gpu_starved = The training loop waits for data { $share } of the time. No GPU was traced.

advice_cause = { $cause }: { $time } a step, or { $share } of the time.
finding_title = { $cause }: { $time } a step, { $share }
advice_place = The largest part is at { $place }.
advice_best_case = Best case: { $gain }× as fast, if all of it goes and nothing takes its place.
advice_communication = Collectives alone take { $time } a step. That counts as busy, but may be waiting for the slowest rank. The traces of all ranks, opened together, tell which that is.
advice_loader_unknown = Whether the loader is to blame is unknown. The probe can tell: "loaderlab record -- python train.py".
advice_record = A trace cannot say why loading is slow, or how many workers would do. The probe can: "loaderlab record -- python train.py".
advice_not_the_loader = More workers will not help: little time goes on waiting for data.
advice_record_longer = A long run may be faster or slower than this one, so nothing is predicted. Record it with --steps { $steps }, which takes about { $time }.
advice_out_of_order = Slow batches hold up the rest. in_order=False is predicted to give { $speed } samples/s, but the order of batches then varies from run to run.
advice_epoch_pause = The workers are started anew for each epoch, which pauses the job for about { $time }.
advice_handing_over = With workers, handing a batch from one process to another would cost { $time }.
advice_caching = Holding the decoded images in memory, with the workers as they are, is predicted to be { $gain }× as fast.
advice_keep_loader = No other loader settings are predicted to be noticeably faster or cheaper. Keep
advice_cheaper_loader = These cheaper settings are predicted to do about as well, at { $speed } samples/s:
advice_change_loader = These settings are predicted to give { $speed } samples/s, { $gain }× as fast, on { $cores } cores:

remedy_add_workers = The loop loads each batch itself, and the device waits. Let workers load ahead.
remedy_workers_too_slow = The workers do not keep up. Use more of them while there are free cores, or make each sample cheaper.
remedy_one_stall = Most of it is one stall, as at an epoch's start or behind a slow batch. Keep the workers, and let them load further ahead.
remedy_synchronisation = The host waits for the GPU's result, and so cannot queue the next work in time. Keep values on the GPU, and read them only now and then.
remedy_blocking_copy = The host waits while a batch is copied to the GPU. Copy from pinned memory, without waiting.
remedy_launching = The GPU finishes each kernel before the host has launched the next. Fuse kernels, or use a larger batch.
remedy_host_code = The host runs other code while the GPU has nothing queued. Move that code into the data set or onto the GPU, or run it less often.
remedy_host_code_or_loader = The host runs other code while the GPU has nothing queued. It may be loading data, which this trace does not mark.
remedy_other_ranks = This rank waits for the others. Find the straggler in the traces of all ranks, and synchronise less often.
remedy_unexplained = The trace does not show why, as it lacks the host. Profile with both CPU and CUDA activities.
remedy_queued_work_waits = The host had launched the next kernel, and the GPU did not start it. Its stream may wait for a collective or another device, which the other ranks' traces would show. Or another process shares the GPU, which nvidia-smi or rocm-smi would.

straggler_by_collectives = Rank { $rank } is the straggler: others spend up to { $time } a step longer waiting in collectives.
straggler_by_loader = Rank { $rank } is the straggler: it waits up to { $time } a step longer for its loader than others.
straggler_by_steps = Rank { $rank } is the straggler: its steps take up to { $time } longer than others'.
straggler_none = None of these { $ranks } ranks straggles much. Rank { $rank } is the last, by { $time }, which is under 5% of a step.
straggler_of_some = These are { COUNT($shown) } of the job's { COUNT($ranks) } ranks, so another may be slower still.
before_and_after = A step went from { $from } to { $to }: { $gain }× as fast.
moved_most = What moved most: { $what }, by { $time }.
unlike_ranks = { $before } is not compared with { $after }, since they are different ranks, or of jobs with different numbers of ranks.
unlike_device = { $before } is not compared with { $after }, since they ran on different devices.
unlike_sample = { $before } is not compared with { $after }, since one of them is simulated.
brief_title = loaderlab: { $verdict }. { $headline }
brief_of_rank = The figures here are those of rank { $rank }.
brief_figures = Device: { $device }. Steps: { COUNT($steps) }, of { $step } each. GPU busy: { $busy }. Loader wait: { $wait }.

## What a reader must know

notice_sample = This sample is simulated: loaderlab wrote it for an imagined job, and no GPU was measured.
notice_own_export = This trace is of one of loaderlab's own runs.
notice_export_abridged = The trace lacks its run's first { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }, so its figures may differ from the report's.
notice_cut_off = The trace is cut off. Only its whole steps are counted: { COUNT($steps) }.
notice_earlier_cycles = Each rank has several traces here, and this is its latest. Open another by itself to see it.
notice_damaged_events = { COUNT($events) } { $events ->
        [one] event is
       *[other] events are
    } not valid JSON, and left out.
notice_files_left_out = { COUNT($files) } { $files ->
        [one] file is
       *[other] files are
    } left out. { $error }
notice_no_steps = No steps are marked, so the trace is shown as one stretch. To mark them, give the profiler a schedule and call its step() after each.
notice_steps_by_batches = The profiler marked no steps, so they are told by the loader's batches and the optimizer.
notice_steps_less_validation = The profiler marked no steps, so they are told by the loader's batches and the optimizer. { COUNT($batches) } { $batches ->
        [one] batch
       *[other] batches
    } with no backward pass, as in validation, { $batches ->
        [one] is
       *[other] are
    } left out.
notice_steps_by_optimizer = The profiler marked no steps, so they are told by the optimizer's.
notice_warmup = The first { $steps ->
        [one] step is
       *[other] { COUNT($steps) } steps are
    } warm-up, of { $time }, and left out.
notice_no_loader_spans = Loader wait is unknown, as the trace has no DataLoader spans. To record them, profile CPU activity while the loop itself iterates a torch DataLoader.
notice_loader_on_another_thread = Loader wait is unknown: the DataLoader is read by another thread, whose waits are not the loop's. The probe can tell.
notice_no_gpu_traced = No GPU was traced, so the loop's time between batches stands for the device. For an NVIDIA or AMD GPU, add ProfilerActivity.CUDA to the profiler's activities, and for Intel's, ProfilerActivity.XPU. The work of other devices, such as Apple's, is not read.
notice_unread_device = The job ran on { $device }, whose events loaderlab does not read. The loop's time between batches stands for the device.
notice_several_gpus = The process used { $gpus } GPUs. This is the busiest.
notice_profiler_slows = The profiler slows the host, so idle time is longer here than without it.
notice_profiler_slows_much = The profiler slows the host, most with with_stack or record_shapes as here, so idle time is longer than without it.
notice_no_stacks = Your own functions are unknown. Profile with with_stack=True to have them named.
notice_ended_early = The script ended or was stopped before the recording was complete, after { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }.
notice_no_optimizer = No optimizer took a step, so the loader that gave the most batches is taken as the training loader.
notice_updates_stopped = The optimizer's steps were no longer heard of after the first few, as when a CUDA graph holds them. Each batch is taken as a step.
notice_hung = The script then took no step for { $time }, and was ended. { $standing }
notice_accumulation = Gradients are accumulated. A step here is one batch.
notice_background_loader = A background thread reads the loader. The loop's waits are worked out from when batches arrived and when the optimizer stepped.
notice_iterable = The data set is an IterableDataset. Unless it shards by get_worker_info(), each worker yields all of it, so another num_workers changes what the script sees.
notice_gpu_from_profile = Steps were timed without the profiler. The GPU's time in each is estimated from a few more under it.
notice_gpu_not_traced = The GPU could not be traced, so the loop's time between batches stands for it.
notice_loop_stands_in = No GPU was traced, so the loop's time between batches stands for the device.
notice_no_trial = What workers cost to start and to take batches from was not measured, and predictions leave it out.
notice_no_trial_no_predictions = Nothing is predicted: batches load so quickly that the cost of workers decides, and that was not measured. "loaderlab tune" measures it.
notice_other_loader = Another loader, of { $name } with num_workers={ $workers }, gave { COUNT($batches) } { $batches ->
        [one] batch
       *[other] batches
    } and was waited for { $time } in all.

## The page and the window

verdict_fed = fed
word_unknown = unknown
unit_samples_per_s = samples/s
label_your_job = Your job
label_step_time = Step
label_in_detail = In detail
label_communication = Of busy, collectives
label_with_ranks = With other ranks
label_worker_memory = Workers' memory
column_ms_a_step = ms a step
column_before = Before
column_after = After
column_change = Change
ink_loop = the loop's own code
journey_of_traced_step = Step { $step } took { $time }, and the { $device } was busy for { $busy } of it.
button_open_trace = Open trace
button_open_ranks = Open a folder of ranks
button_open_sample = Open the sample
button_how_to_record = How to record
button_see_sample = See a sample diagnosis
button_reset_view = Reset
button_swap = Swap them
button_copy_code = Copy
button_compare_anyway = Compare them anyway
button_forget_before = Stop comparing
button_take_lesson = Take the lesson
button_try_in_playground = Try this in the playground
button_save_brief = { $verb ->
        [download] Download text
       *[save] Save text
    }
card_your_job = Why is your own GPU idle?
card_with_probe = Record your own script as it is
card_with_profiler = Or use torch.profiler
card_ranks = Ranks
card_causes = Where the idle time goes
card_before_and_after = Before and after
card_send_on = For a bug report
job_welcome = Open or drop a trace of your PyTorch job: a JSON file, packed or not, or a folder or archive with one for each rank. You get the cause of each idle millisecond, and what to change. The trace stays on this computer.
job_with_probe = The probe is one Python file. It runs your script for a short while, with no edits, and writes a trace from which other loader settings can be predicted.
job_install = To have the answer in your terminal, install loaderlab with "pip install ." in its source folder, or from its wheel. Then run "loaderlab record -- python train.py".
job_get_probe = Download loaderlab_probe.py
job_probe_command = "loaderlab probe --output loaderlab_probe.py" writes that file. On this computer, "loaderlab record -- python train.py" does it all.
job_with_profiler = Put these lines around your training loop, and open the trace.json that they write.
job_largest_loss = The largest loss, at { $time } a step: { $cause }.
job_steps = { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    } counted
job_before_is = "Before" is { $name }.
job_timeline_hint = Drag to pan; Ctrl and the wheel zoom.
job_causes_note = Means for one step, and shares of it.
job_playground = The job's loading, device time, host code and pauses become simulated costs.
job_playground_one_worker = The job's times become simulated costs. One worker stands for all of its own, whose number the trace does not tell.
job_worker_memory = The workers hold { $memory }, counting their share of pages that they have in common.
job_what_if = These replay the recorded job in the real scheduler. Nothing is run.
job_measured_speed = Measured
job_predicted_speed = Predicted
job_against_recorded = Against the recording
job_predicted_cores = Cores, predicted
job_send_on = This text and the report hold no paths from the trace.

## The command line

help_diagnose = For a file: say why a job's GPU is idle, from torch.profiler's traces or loaderlab's own
help_diagnosis_report = Write the diagnosis as JSON, which "diagnose" and the page open again
help_causes_csv = Write the causes of idle time as CSV
help_rank = Show this rank in detail, rather than the straggler
help_brief = Print only a few lines, for a bug report
help_compare = Set two traces against each other, even if they seem to be of different jobs
help_verbose = Say which loader was chosen, and why a prediction was withheld
help_record = Before a long run: run a PyTorch script briefly, diagnose it, and try other loader settings
help_record_after = The script really runs, and is stopped before its end. Its changes to files are then undone.
help_keep_writes = Let the script change files and reach its trackers, with nothing undone afterwards
help_patience = Call it a hang after so long with no step [default: 600 until the first steps are over, then 30]
help_record_trace = Keep the trace, which Perfetto opens too; with several ranks, one file for each
help_record_steps = Time at least this many batches, rather than as many as the measurement needs
help_record_seconds = Time for at least this long
help_command = A PyTorch script's command line, such as: python train.py --batch-size 64
help_probe = Print the Python file that records a script where loaderlab is not installed
cli_is_a_trace = { $path } is a trace or a diagnosis. "loaderlab diagnose" opens it.
cli_no_such_rank = None of these traces is of rank { $rank }.
cli_in_detail = In detail: { $name }
cli_compare_anyway = --compare compares them anyway.
cli_time_and_share = { $time }, { $share }
cli_step_over = { $time }, over { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }
cli_take_lesson = To see why: loaderlab lesson { $name }
record_name = The recording
record_progress = loaderlab: recording; { COUNT($batches) } { $batches ->
        [one] batch
       *[other] batches
    } so far.
record_waiting = loaderlab: waiting for the first batch, for up to { $time }.
record_cannot_prepare = The probe cannot be set up in the temporary folder: { $cause }. TMPDIR can name another.
record_cannot_start = Cannot run { $program }: { $cause }. After --, give the command as you would type it, such as: python train.py
record_own_setting = --{ $flag } is for loaderlab's own model. Give the script its flags after its name.
record_script_failed = The script failed ({ $status }). Its own error is above.
record_failed_before_torch = The script failed ({ $status }) before it had imported torch. Its own error is above. If torch is missing, give the Python that has it.
record_no_torch = The command did not import torch, so nothing was recorded. Python's -E and -I also keep the probe out, and so does a script that sets PYTHONPATH without keeping what it held.
record_no_loader = The script has no DataLoader whose settings can be tried from outside. "loaderlab record" diagnoses it.
record_no_steps = The script read no batch from a DataLoader, and took no step with a torch optimizer, Keras or JAX, so there is no loop to diagnose.
record_no_whole_step = The script ended before its first step was over, so nothing was measured.
record_warns_of_writes = With --keep-writes, what each run writes until then is written.
record_no_such_program = there is no such program
record_no_python = Recording needs Python 3.9 or later, and there is none beside the command or on the PATH. Activate the script's environment first.
record_launcher_failed = The probe's launcher was killed, or failed. If it has an error, that is above.
record_probe_failed = The probe failed, so the recording was ended. Its error is above.
record_bad_patience = --patience takes a number of seconds above 0, and not "{ $given }".
record_hung = The script took no step for { $time }, so it was ended. If it needs longer, give --patience SECONDS.
hang_loop = The loop
hang_loop_of_rank = The loop of rank { $rank }
hang_worker = Worker { $worker }
hang_worker_of_rank = Worker { $worker } of rank { $rank }
hang_stands = { $who } stands at { $line } in { $function }.
hang_stands_inside = { $who } stands at { $line } in { $function }, inside { $inside }.
hang_idle = { $who } has nothing to load.
hang_no_answer = { $who } does not say where it stands, as happens on a drive that has stopped answering.
guard_undone = loaderlab: the script's changes to your files are undone: { COUNT($put_back) } put back and { COUNT($removed) } removed, such as { $example }.
guard_nothing_changed = loaderlab: the script changed none of your files.
guard_shared = Another recording has changed { COUNT($files) } of the same files, and will put them back when it ends.
guard_set_aside = Another process wrote { $path } meanwhile, and that stays. The earlier file is now { $place }.
guard_not_put_back = { $path } cannot be put back: { $cause }. The next start of loaderlab tries again.
guard_put_right = loaderlab: a recording was killed before it could put your files back, so that was done now.
guard_not_put_right = A recording was killed, and its files may not have been put back. { $error }
guard_no_room = The disk has no room to keep { $path } while the script changes it, so the recording ended before that. Make room, or give --keep-writes to run with no guard.
guard_cannot_keep = { $path } cannot be kept safe ({ $cause }), so the recording ended before the script changed it. --keep-writes runs it with no guard.
guard_database = Another process has the database { $path } open, so the recording ended before the script could write to it. Give the script a copy, or have it open the database read-only.
guard_own_store = The script was about to change { $path }, where the originals are kept, so the recording ended before that. --keep-writes runs it with no guard.
guard_container = The script was about to change { $path } from inside a container, where the guard cannot follow. Run loaderlab inside the container.
guard_gateway = What { $program } starts is out of the guard's reach, so it was not run. Have it start loaderlab, as in: { $program } … loaderlab record -- python train.py. --keep-writes runs it with no guard.
guard_unguarded = On this system only Python's own writes can be undone, and not those of { $program }, so it was not run. Record the Python command itself, or give --keep-writes to run with no guard.
record_next_run = loaderlab: run { $number }, with { $loader }
record_as_it_is = { $settings } (as it is)
record_checking = loaderlab: the script as it is once more, to see that the machine has kept its speed
record_override_failed = The script did not run with { $loader }. Its loader may differ from run to run, or this PyTorch may lack a setting: in_order came with 2.6.
record_random_numbers = Each worker has its own random numbers, so random transforms give other images with another num_workers.
record_out_of_order = With in_order=False, the order of batches varies from run to run.
record_best = The cheapest settings that are about as fast as any that were measured:
record_unsteady = There is no winner, since the machine's speed changed meanwhile. The script as it is ran at { $first } samples/s at first, and at { $last } at the end. Try again when the machine is quiet.
sweep_cannot_vary_in_script = { $name } cannot be set from outside a script. num_workers, prefetch_factor, persistent_workers and in_order can.
