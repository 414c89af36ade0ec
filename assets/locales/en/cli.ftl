### The command line: what it prints, and its help.

cli_error = error: { $error }
cli_note = note: { $text }
cli_files_left_out = warning: { COUNT($files) } { $files ->
        [one] file is
       *[other] files are
    } left out; `loaderlab data` lists them. The first is { $file }: { $reason }
cli_cannot_print = The script cannot be written: { $cause }.
cli_no_window = This loaderlab was built without its window, which is the `desktop` feature. `loaderlab train` runs in the terminal, and `loaderlab --help` lists the other commands.
cli_dry_run_saves_nothing = A dry run trains nothing, so there is nothing to save. Set dry_run=false.
cli_vary_without_values = --vary { $text } has no values. Write it as num_workers=0,2,4.
cli_exports_need_one_run = --csv and --trace are of one run. Give a single report.

cli_is_a_lesson = { $path } is a lesson. Run it with `loaderlab lesson`.
cli_is_a_report = { $path } is a report. Show it with `loaderlab report`.
cli_is_weights = { $path } holds weights, not a checkpoint or a report. Start from them with `loaderlab train --init`.
cli_is_a_checkpoint = { $path } is a checkpoint. Go on from it with `loaderlab train --resume`, and add --save for its weights.
cli_same_output = --{ $other } and --{ $flag } name the same file. Give each its own.
cli_replaces_input = --{ $flag } would replace { $input }, which is read. Give it another file.
cli_replaces_data = --{ $flag } would replace { $file }, which is inside the data at { $folder }. Give it another file.

cli_progress = step { $step }, loss { $loss }
cli_progress_of = step { $step }/{ $steps }, loss { $loss }, { $time } left
cli_beginning = Model { $model } on the { $device } ({ $adapter }). { $data }: { $images } training { $images ->
        [one] image
       *[other] images
    }.
cli_accuracy = { $trainer ->
        [0] Test accuracy after { $steps } { $steps ->
        [one] step
       *[other] steps
    }: { $accuracy }%
       *[other] Test accuracy after { $steps } { $steps ->
        [one] step
       *[other] steps
    } (trainer { $trainer }): { $accuracy }%
    }
cli_change = From step { $step }: { $change }
cli_stopped = The run was stopped early.
cli_run_failed = The run failed: { $error }
cli_average_step = An average step, over { $steps } { $steps ->
        [one] step
       *[other] steps
    } after { $warmup } of warm-up:
cli_busy = busy
cli_starved = starved
cli_own_time = upload, submit, other
cli_device_wait = { $device } wait
cli_cores_used = { $source ->
        [spans] { $used } of { $cores } { $cores ->
        [one] core
       *[other] cores
    } (derived from spans)
       *[process] { $used } of { $cores } { $cores ->
        [one] core
       *[other] cores
    } (process CPU time)
    }
cli_workers_busy = Workers busy
cli_memory = Memory
cli_memory_use = { $on_device } on the device, up to { $prefetched } in prefetched batches
cli_f16 = saves { $saved }; { $steps } { $steps ->
        [one] step
       *[other] steps
    } skipped on overflow
cli_launches = Launches
cli_launch_counts = { $dispatches } { $dispatches ->
        [one] dispatch
       *[other] dispatches
    } in { $submits } { $submits ->
        [one] submit
       *[other] submits
    } a step
cli_verdict = { $verdict }: { $headline }
cli_what_if = What if (predicted from this run's costs):
cli_device_ceiling = Ceiling with no loader: { $speed } images/s
cli_loader_ceiling = Ceiling of this loader alone: { $speed } images/s
cli_kernel_times = Where GPU time goes (measured peaks: { $peak } GFLOP/s, { $bandwidth } GB/s):
cli_time = Time
cli_ask_prediction = Type your prediction's number, or nothing, and press Enter.
cli_in_pytorch = In PyTorch:

help_loaderlab =
    Why is my GPU idle? Train a real CNN on wgpu and see what each DataLoader setting does.
    With no command, it opens the desktop app.
help_with_default = { $help } [default: { $default }]
help_train = Train, and say where the time went
help_train_report = Write the report, with every step, as JSON
help_csv = Write the steps as CSV
help_trace = Write the timeline as a trace for Perfetto
help_init = Start from these weights (a state_dict as safetensors)
help_save = Write the weights at the end, as safetensors
help_checkpoint = Write the whole run at each epoch's end, at the end, and on Ctrl-C, SIGTERM or SIGHUP
help_resume = Go on from a checkpoint, with its settings unless flags say otherwise
help_kernel_times = After the run, time each kernel against the adapter's measured peak
help_report = Show a saved report or hand-in, or compare several
help_sweep = Run once for each combination of some settings
help_vary = A setting and its values; give several for every combination. Separate layer or augment lists with ;
help_tune = Find the cheapest loader settings that keep the GPU fed
help_max_workers = Try no more workers than this
help_output = Write the script to this file, as UTF-8
help_study_length = Each run lasts about 3 seconds, or longer if that is too short to tell, unless --steps, --seconds or --epochs is given or varied.
    With no COMMAND, loaderlab's own model is trained, and takes the settings that "loaderlab train --help" lists.
study_cut_short = There is no winner, since some of the settings were never run.
help_study_report = Write the study, with every run's report, as JSON
help_lesson = List the lessons, or run one
help_lesson_name = A lesson's name, or a .toml file of your own
help_lesson_report = Write the outcome, with every run's report, as JSON
help_export = Print the same experiment as a PyTorch script
help_completions = Print a completion script for your shell
cli_share_of_wall_clock = { $share } of the wall clock, which no other figure counts
