### What sampled stacks tell of a user's job: the wall clock's parts, the costly lines, and their remedies.

part_input = Input
part_model = Model
part_validation = Validation
part_checkpoint = Checkpoints
part_host = Other host code
part_waiting = unexplained waiting
line_in_function = { $line } in { $function }
line_through = { $place }, through { $call }
line_unknown = code with no Python frame
call_of_package = { $package }'s { $name }
call_of_plural = { $package }' { $name }
advice_location = It is at { $place }.
headline_validation = Validation takes { $share } of the time.
headline_checkpoints = Checkpoints take { $share } of the time.
headline_host_code = The training loop has data, but spends { $share } of the time on code other than the model.
cause_slow_input = Slow input
cause_slow_storage = Slow storage
cause_loader_settings = Loader settings
cause_slowing_down = Steps get slower
cause_hang = A hang
cause_large_batches = Large batches
cause_row_by_row = Overhead for each sample
cause_garbage_collection = Garbage collection
cause_empty_cache = Emptying the GPU's cache
cause_anomaly_mode = Anomaly detection
cause_recompiling = Compiling again
cause_too_many_threads = Too many threads
cause_affinity = Workers held to too few cores
cause_idle_workers = Workers that give nothing
cause_shared_memory = Too little shared memory
cause_memory_growth = Memory grows
remedy_line_of_input = Make it cheaper, or do it once before training and keep the result.
remedy_pandas = Look rows up in NumPy arrays that are made once. pandas builds a new object for each lookup.
remedy_tensor_from_list = torch reads a list number by number. Stack the arrays in NumPy first.
remedy_deep_copy = Copy only the fields that are changed, and not the whole object.
remedy_tokenising = Tokenise once before training, and read the tokens from a file.
remedy_pictures = Store the pictures at the size that the model needs, or hold them decoded in memory.
remedy_transforms = Do the transforms that are not random once, before training, and move the heavy ones onto the GPU.
remedy_line_on_the_host = No training happens meanwhile. Run it only every so many steps, or make it cheaper.
remedy_metric = No training happens meanwhile. Add up counts as tensors on the device, and work out the result once an epoch.
remedy_logging = No training happens meanwhile. Log only every so many steps.
remedy_spread_host_code = It is spread over many lines. Log and run callbacks less often, or use a larger batch.
remedy_line_grows = This line went from { $from } a step to { $to } while it was recorded. It goes over something that grows, such as a list of all results so far. Keep a running total instead.
remedy_step_grows = A step went from { $from } to { $to } while it was recorded. Look for a list or a graph that is kept from step to step, such as a loss that is summed without detach().
remedy_line_of_validation = Make this line cheaper, or validate less often.
remedy_validation = Validate less often, or on a part of the data until the end.
remedy_validation_workers = Validation waits for its own loader { $share } of its time, with num_workers={ $workers }. Give it workers:
remedy_checkpoint = Save by the clock, such as every ten minutes, or write in the background.
remedy_hang = No step came for { $time }. Look for a lock, a queue or another rank that is waited for there.
remedy_float_batches = A batch is { $size } of floats, which are converted, stacked and handed over. Keep pictures as uint8 until they are on the device.
remedy_large_batches = A batch is { $size }, which is stacked and handed over. Crop it or narrow its type in the data set.
remedy_row_by_row = The samples are small, so the time goes on fetching and collating them one by one. Index a whole batch at once.
remedy_collect_less = Python collects garbage by itself. Take this call out of the loop.
remedy_freeze = Python's collector goes over all objects again and again. Set aside those that stay, such as the data set's, or hold them in arrays.
remedy_empty_cache = This waits for the GPU, and frees memory that the next step asks for again. Take it out of the loop.
remedy_anomaly_mode = Autograd records a stack for each operation. This is only that part of the cost, since it also checks each gradient. Turn it on only to find a NaN.
remedy_recompiling = The model was compiled after the first steps, as happens for each new shape. Pad batches to a few sizes. TORCH_LOGS=recompiles or JAX_LOG_COMPILES=1 says why.
remedy_too_many_threads = { $library } has { $threads } threads{ $processes ->
        [one] {""}
       *[other] {" "}in each of { $processes } workers
    }, and there are { $cores } cores. The threads wait for each other.
remedy_affinity = The { $workers } workers may run on only { $cpus } of the { $cores } cores, and wait for one { $queued } of their time. Look for taskset, GOMP_CPU_AFFINITY, KMP_AFFINITY or OMP_PROC_BIND, or free them:
remedy_idle_workers = Batches come from only { $giving } of the { $workers } workers. Split the data into at least as many shards as there are workers.
remedy_shared_memory = Batches that are loaded ahead can take { $needed }, and /dev/shm has { $size }. A worker dies with a bus error when it is full. Enlarge it, as with docker's --shm-size, or lower prefetch_factor.
remedy_memory_growth = It grew steadily, by { $memory } a minute. Unless a cache is filling, look for tensors that are kept from step to step without detach().
advice_few_shards = The data has { $shards ->
        [one] one shard
       *[other] { $shards } shards
    }, and a worker needs one of its own. More workers help only with more shards.
advice_no_round_seen = No validation or checkpoint was seen, since the recording ended before an epoch did. --seconds records for longer.
notice_no_loader = The input is no DataLoader that can be set, so nothing is predicted for workers. A step is an update of the weights, and its parts are estimated from sampled stacks.
notice_own_batches = This loader's batches are made or split in a way of its own, so nothing is predicted for workers. The parts of a step are estimated from sampled stacks.
notice_rough_lines = The workers' lines are rough, since the recording ended before it could look closer. A line of plain Python may be taken for a later call.
card_wall_clock = Where the time goes
card_over_time = The same, over time
card_costly_lines = Costly lines
chart_loop_flames = Flame graph of the loop
chart_worker_flames = Flame graph of the workers and threads, while they are busy
axis_share_of_time = % of the wall clock
column_code_line = Line
column_part = Part
column_source = Source
column_function = Function
flame_own = your code
flame_library = libraries
job_lines_note = A worker's line counts for what the loop lost by it.
job_largest_line = The largest loss, { $share } of the time, is at { $place }.
job_no_source = A line's source can hold a secret, so this file has none. "--with-source" keeps it.
help_with_source = Put the sampled lines' source into the files that are written, which otherwise only the terminal shows
help_stacks = Write the sampled stacks as folded text, which speedscope opens
no_stacks = This diagnosis has no sampled stacks. Only "record", "watch", "attach" and the probe sample them.
button_save_stacks = { $verb ->
        [download] Download
       *[save] Save
    } stacks for speedscope
