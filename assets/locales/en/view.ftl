### The page and the window, by the first word of each name. $device is GPU or CPU.

axis_run = run
axis_seconds = seconds
axis_step = step
axis_steps_per_bar = step, { COUNT($steps) } to a bar
axis_workers = workers

bar_cores_used = cores used
bar_workers = workers { $first } to { $last }

button_back = Back
button_carry_on = Carry on
button_carry_on_from = Carry on from step { $step }
button_classify = Classify a picture
button_clear_download = Clear download
button_copy_link = Copy link
button_dark_theme = Dark theme
button_dismiss = Dismiss
button_earlier = Earlier
button_explore = Explore these settings
button_fetch_data = Fetch the data
button_follow = Follow the run
button_forget_runs = Forget all runs
button_forget_weights = Use the seed's weights
button_full_cifar10 = Full CIFAR-10
button_larger = Larger
button_larger_of = Larger { $name }
button_later = Later
button_light_theme = Light theme
button_next_lesson = Next lesson
button_next_moment = Next moment
button_open_checkpoint = Open checkpoint
button_open_data = Open data
button_open_folder = Open folder
button_open_lesson = Open lesson
button_open_report = Open report
button_open_weights = Open weights
button_pause = Pause
button_pick_folder = Open a folder…
button_retry = Try again
button_run_again = Run it again
button_run_tuned = Run with these
button_save_chart = { $verb ->
        [download] Download chart
       *[save] Save chart
    }
button_save_checkpoint = Save checkpoint
button_save_csv = { $verb ->
        [download] Download CSV
       *[save] Save CSV
    }
button_save_report = { $verb ->
        [download] Download report
       *[save] Save report
    }
button_save_script = { $verb ->
        [download] Download script
       *[save] Save script
    }
button_save_study = { $verb ->
        [download] Download study
       *[save] Save study
    }
button_save_timeline = { $verb ->
        [download] Download timeline
       *[save] Save timeline
    }
button_save_trace = { $verb ->
        [download] Download trace
       *[save] Save trace
    }
button_save_weights = Save weights
button_show_all = Show all
button_smaller = Smaller
button_smaller_of = Smaller { $name }
button_start = Start
button_stop = Stop
button_sweep = Run sweep
button_table = Table
button_time_kernels = Time the kernels
button_try = Try { $change }
button_try_change = Try the change
button_try_changes = Try the changes
button_tune = Tune
button_undo_forget = Undo forgetting
button_use_sample = Use the sample
button_zoom_in = Zoom in
button_zoom_out = Zoom out

card_advice = Advice
card_checkpoint = Checkpoint
card_costs = Shapes and costs, at a batch of { $batch_size }
card_differences = Differences
card_images_by_class = Images by class
card_in_pytorch = In PyTorch
card_kernel_times = Where GPU time goes
card_layers = Layers
card_likeness = Where the likeness ends
card_loading = Loading one batch
card_measured_runs = Measured runs
card_measurements = Measurements
card_memory = Memory and launches
card_other_data = Other data
card_own_picture = Your own picture
card_past_runs = Past runs
card_predict = Predict, then try it
card_recent_batch = A recent batch
card_run_in_pytorch = { $run } in PyTorch
card_run_on_show = Run on show
card_runs_of_file = The runs in { $name }
card_settings_in_pytorch = Your settings in PyTorch
card_skipped = { COUNT($files) } { $files ->
        [one] file
       *[other] files
    } skipped
card_timeline = Who does what, and when
card_weights = Weights
card_what_if = What if

caveat_browser = This has no effect in a browser.
caveat_cache_gpu = Unused with cache=gpu.
caveat_layers = A change applies from the next run.
caveat_next_run = This applies from the next run.
caveat_no_f16 = This device has no f16, so a run that asks for it is refused.
caveat_no_workers = Unused with no workers.
caveat_other_length = Unused while { $other } is set.

cell_no_worker = none

chart_confusion = Confusion matrix
chart_cpu_load = Cores used, and how busy each worker is
chart_layer_times = GPU time of each layer
chart_likeliest = Likeliest classes
chart_loss = Training loss
chart_sequence = Workers, trainer and { $device } over time
chart_stages = Mean time of each stage of loading
chart_steps = Time per step
chart_steps_keys = Left and right arrows choose a step. Plus and minus zoom. Escape returns to the latest.
chart_timeline = Timeline
chart_timeline_keys = Left and right arrows pan. Plus and minus zoom. Escape returns to the latest.
chart_what_if = Predicted throughput for other numbers of workers

column_bandwidth = GB/s
column_bar = Bar
column_busy = Busy, ms
column_class = Class
column_cores = Cores
column_device_began = Device began, s
column_device_ended = Device ended, s
column_epoch = Epoch
column_event = What happens
column_forward = Forward, an image
column_gflops = GFLOP/s
column_idle = Idle, ms
column_images_per_s = Images/s
column_kernel_name = Kernel
column_layer = Layer
column_line = Line
column_load_began = Load began, s
column_loader_wait = Loader wait, ms
column_ms = ms
column_of_peak = Of peak
column_output = Output
column_share = Share
column_starved = Starved, ms
column_step = Step
column_taken = Taken, s
column_test = Test
column_time_in_steps = Time, in steps
column_trainer = Trainer
column_training = Training
column_true_class = True class
column_value = Value
column_verdict = Verdict
column_what = What
column_worker = Worker

compare_note = Figures are for the settings that each run ended with. Changes are from the first column.
compare_of_first_trainer = { $title } of trainer 0
compare_points = { $points } points
compare_stored = The latest { $most } runs are stored on this device. Tick those to compare.

confusion_abridged = These are the { $classes } classes that are most often mixed up.
confusion_note = { $data }, after { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }: { $accuracy }% right. Rows are true classes, columns predictions.

data_class_counts = { COUNT($train) } training, { COUNT($test) } test
data_credit = From Alex Krizhevsky, “Learning Multiple Layers of Features from Tiny Images”, 2009.
data_download_offer = The full CIFAR-10 is 144 MB, from this site's copy or else from Hugging Face.
data_download_stored = The full CIFAR-10 is kept here, and takes { $size }.
data_drop_help = Drop files or a folder anywhere: CIFAR batches, parquet, or PNG and JPEG images in a folder for each class, loose or in a zip or tar. Nothing is uploaded.
data_first_classes = These are the first { COUNT($classes) }.
data_likeliest = The likeliest class for { $name } is { $class }.
data_line = { $skipped ->
        [0] { $name }: { COUNT($images) } training { $images ->
        [one] image
       *[other] images
    }
       *[other] { $name }: { COUNT($images) } training { $images ->
        [one] image
       *[other] images
    }, { COUNT($skipped) } skipped
    }
data_more_skipped = And { COUNT($files) } more. `loaderlab data` lists them all.
data_not_open = The data is opened when a run starts.
data_picture_help = Drop a PNG or JPEG anywhere. The network sees its centre, at 32 × 32.
data_right = Right, and how sure the network was
data_wrong = Wrong: the prediction, then the truth

equipment_cores = { $cores } { $cores ->
        [one] core
       *[other] cores
    }
equipment_cpu = Device: { $name }
equipment_data = { $name }, { COUNT($images) } training { $images ->
        [one] image
       *[other] images
    }
equipment_gpu = GPU: { $name }
equipment_model = model: { $model }
equipment_weights = runs begin from { $name }

files_checkpoint = The whole run, optimizer and all. Opening one carries on with it at once. Carry on trains further with the present settings.
files_exports = Every step as CSV, a trace for Perfetto, or a chart as an SVG image.
files_exports_abridged = The latest { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    } as CSV, a trace for Perfetto, or a chart as an SVG image.
files_initial_weights = Runs begin from { $name }.
files_runs = Whatever is drawn, saved or classified comes from the marked run. The latest { $most } that you trained and the latest { $most } that you opened are held here.
files_saved_state = Saving takes the state after { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }.
files_weights = A state_dict as safetensors, to or from PyTorch.

headline_before_a_run = Does your { $device } work, or wait for data?
headline_effect_of_change = With { $change }, utilization went from { $busy_before } to { $busy }, and images a second from { $speed_before } to { $speed }.
headline_measuring = Measuring the first steps…
headline_measuring_change = Measuring with { $change }…
headline_no_steps = The run ended before its first step.
headline_not_timed = These steps were not timed.
headline_not_timed_detail = They trained while the tab was hidden or the machine slept, which would skew the figures.
headline_nothing_left = This checkpoint's run was already finished.
headline_nothing_left_detail = To train on, raise { $setting } and press Carry on, on the Files tab.
headline_press_start = Press Start to train a real CNN here, then change the loader and watch the bars.

ink_busy = { $device } busy
ink_device_wait = waiting for the { $device }
ink_idle = idle
ink_loader_wait = loader wait
ink_starved = starved of data
ink_trainer = upload and submit

journey_from_worker = Step { $step }. Worker { $worker } loaded its batch in { $load }, and it lay ready for { $ready }.
journey_inline = Step { $step }. The trainer loaded its batch in { $load }.
journey_to_device = The trainer waited { $wait } for it. The { $device } starved for { $starved }, then computed for { $busy }.

kernel_times_help = A GPU that is always busy can still be badly used. This times each kernel of one step, between runs.
kernel_times_total = { $clock ->
        [host] A step of { $model } at a batch of { $batch_size } takes { $time }, estimated without timestamps.
       *[timestamps] A step of { $model } at a batch of { $batch_size } takes { $time }.
    } It reaches { $achieved } GFLOP/s, { $share } of this adapter's measured peak of { $peak }.

key_busy = The { $device } computes. You want the bar to be all this.
key_busy_name = Busy
key_idle = Launch and sync overhead.
key_idle_name = Idle
key_loader_wait = The loop waits for its next batch, while the { $device } may still work.
key_starved = The { $device } has nothing to do, because its batch is late.
key_starved_name = Starved
key_title = Each training step will draw one bar:

label_also_over = Also over
label_also_vary = Also vary
label_classes = Classes
label_copied = Copied
label_cpu_load = CPU load
label_cpu_load_from_spans = CPU load, from spans
label_device_utilization = { $device } utilization
label_dispatches = Dispatches a step
label_drop_here = Drop a trace, a data set, hand-ins or a saved file to open it, or one picture to classify it
label_gpu_memory = GPU memory
label_layer_list = Layer list
label_lesson = Lesson
label_lessons = Lessons
label_loader_wait = Loader wait
label_loss = Loss
label_loss_scale = Loss scale
label_mode = Mode
label_on_device = On the { $device }
label_open_whole_page = Open in loaderlab
label_over = Over
label_parameters = Parameters
label_playground = Playground
label_prefetch_limit = Their limit
label_prefetched = In prefetched batches
label_progress = Progress
label_saved_by_f16 = Saved by f16
label_settings = Settings
label_simulated = simulated
label_skipped = Skipped on overflow
label_submits = Submits a step
label_tagline = Why is my GPU idle?
label_test_accuracy = Test accuracy
label_test_images = Test images
label_the_run = The run
label_throughput = Throughput
label_trainer_choice = Trainer in the chart
label_training_images = Training images
label_utilization = Utilization
label_vary = Vary
label_work = Work a step

lane_loading = loading
lane_ready = ready
lane_trainer = trainer
lane_worker = worker { $worker }
lane_worker_name = Worker { $worker }

layers_help = One to a line: conv:OUT[:KERNEL[:STRIDE[:PAD]]], whiten, relu, gelu, maxpool:K, avgpool:K, batchnorm, dropout:P, scale:F, flatten, linear:OUT, residual(LIST).

lesson_calibrating = Measuring this machine, to scale the lesson to it…
lesson_numbered = { $number }. { $title }
lesson_done = { $number }. { $title } (done)
lesson_press_start = Press Start. The lesson measures this machine, then trains a real CNN on it.

line_device_alone = { $device } alone
line_loader_alone = loader alone
line_measured = measured
line_predicted = predicted
line_trainer = trainer { $trainer }

mark_epoch = epoch { $epoch }
mark_missing_batches = past the dashes, later batches are missing
mark_simulated = with simulated costs
mark_whole_run = all

moment_asks = The trainer asks for the next batch, and has to wait for it.
moment_loaded = Worker { $worker } has finished batch { $batch }, which waits in memory for its turn.
moment_numbered = { $number } of { $of }. { $sentence }
moment_submitted = The trainer queues a step with batch { $batch } on the { $device }. { $then ->
        [goes_on] It goes on without waiting.
        [last] It waits for the last results.
        [drains] A pause is due, so it waits for every step.
        [item] It waits for the loss, as loss.item() does.
       *[full] { $steps } steps are now unfinished, so it waits.
    }
moment_takes = The trainer takes batch { $batch } from worker { $worker }.
moment_trained = The { $device } has trained on batch { $batch }, and sends back the loss. { $then ->
        [last] That was the last step here.
        [queued] The next step is queued already.
        [starves] With no batch to work on, it starves.
       *[idles] It idles until the trainer hands it the next step.
    }
moment_trainer_loads = The trainer loads batch { $batch } itself, and can do nothing else meanwhile.
moment_worker_loads = Worker { $worker } begins to load batch { $batch }.

overview_accuracies = Test accuracy: { $list }.
overview_accuracy_at = { $accuracy }% at step { $step }
overview_ceiling_without_loader = Predicted ceilings, in images/s: { $alone } for the { $device } with no loader, and none for the loader, which has nothing to do.
overview_ceilings = Predicted ceilings, in images/s: { $alone } for the { $device } with no loader, { $loader } for this loader with no { $device }.
overview_cores_of = { $used } of { $cores }
overview_cpu_from_process = A worker is busy while it has a job. Cores used is this process's CPU time.
overview_cpu_from_spans = A worker is busy while it has a job. Cores used is derived from timed spans, as a browser tells no CPU time. It leaves out a software adapter.
overview_empty = Once a run has begun, this says what holds it back, what to change, and what that would gain.
overview_load_total = { $load } in all, against { $train } to train on it.
overview_preview = The first images of step { COUNT($step) }, as the network got them.
overview_withheld = Nothing is predicted for this run. The advice says why.
overview_unmeasured = Not measured yet.

page_cannot_save = Cannot save { $name }: { $cause }
page_file_too_large = it is over 1 GB, which is more than a page can hold
page_folder_unreadable = { $path }: it cannot be read ({ $cause }). Try Open folder
page_lesson_status = the site answers { $status }. Put the file beside its index.html.
page_lesson_too_large = it is over 1 MiB, which is too much for a lesson.
page_no_clipboard = The clipboard is closed to this page. The link is { $address }

progress_doing = { $doing }…
progress_failed = Failed after { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }.
progress_finished = Finished { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }.
progress_opening = Opening the data…
progress_paused = Paused after { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }. Start carries on.
progress_finding_hardware = Looking for a GPU…
progress_ready = Ready.
progress_showing = Showing { $name }.
progress_steps = { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }, epoch { $epoch }
progress_steps_of = { COUNT($steps) } of { COUNT($planned) } { $planned ->
        [one] step
       *[other] steps
    }, epoch { $epoch }
progress_stopped = Stopped after { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }.
progress_study_run = Run { $number }: { $label }
progress_timing_kernels = Timing each kernel…
progress_working = Working…

pytorch_data_path = It looks for your data at { $path }. If that is elsewhere, change DATA near its top.
pytorch_gil = The GIL lets one Python thread compute at a time, which is why PyTorch needs processes. There is no such lock here.
pytorch_marked = The marked lines follow from { $name }.
pytorch_no_line = { $name } has no line of its own here.
pytorch_non_blocking = non_blocking=True lets the copy from pinned memory overlap with computing. Here an upload is always queued, and never waits for the GPU.
pytorch_pin_memory = pin_memory=True puts batches where the GPU can fetch them directly. WebGPU has no such switch: it always stages the copy itself.
pytorch_script = A complete program that trains the same network with the same loader, and prints its own loader wait.
pytorch_unmarked = Change a setting, and its lines are marked.
pytorch_workers = PyTorch's workers are processes, which start slowly and may each copy the data set. These are threads or Web Workers, and get only the records of their batch.

question_foreign_data = This link takes its data from another site, { $site }, which will see your network address. Fetch { $url }?
question_full_cifar10 = This link uses the full CIFAR-10. Unless this site has a copy, that is 144 MB from { $site }. Fetch it?

row_adapter = Adapter
row_cores_used = CPU cores used
row_data_set = Data set
row_simulated = { $name } (simulated)

run_of_several = Run { $number } of { $runs }: { $label }

sequence_caption = Time runs to the right, and the numbers are batches. Press Next moment to walk through it.
sequence_terms = A schematic, not a measurement: loading a batch takes { $load } times as long as training on it. It follows { $settings }.
sequence_terms_fewer_workers = A schematic, not a measurement: loading a batch takes { $load } times as long as training on it. It follows { $settings }. It has only { $workers } workers.

sweep_spread = After ± is how far parts of a run, and a second run of it, lay either side of its figure.
sweep_of_epochs = One run for each combination, of { COUNT($epochs) } { $epochs ->
        [one] epoch
       *[other] epochs
    }.
sweep_of_seconds = One run for each combination, of about { $seconds } s, or longer if that is too short to tell. Set or vary steps, seconds or epochs to change that.
sweep_of_steps = One run for each combination, of { COUNT($steps) } { $steps ->
        [one] step
       *[other] steps
    }.
sweep_simulated = These runs pay simulated costs.

tab_compare = Compare
tab_data = Data
tab_files = Files
tab_model = Model
tab_overview = Overview
tab_pytorch = PyTorch
tab_step = How a step works
tab_sweep = Sweep
tab_timeline = Timeline

table_confusion = Test images by true class, in rows, and predicted class, in columns
table_differences = What differs between the runs
table_kernels = Kernels
table_lesson_runs = The lesson's runs
table_steps = The latest steps in the chart
table_study = The study's runs
table_timeline = The first batches in the timeline

timeline_empty = Once a run has begun, this shows each worker, the trainer and the { $device } on one clock.
timeline_hint = Choose a step here or above to follow its batch. Drag to pan; Ctrl and the wheel zoom.
timeline_window = From { $from } to { $to } seconds.

ink_slowest = slowest step
tip_bar = Steps { COUNT($first) } to { COUNT($last) }, on average
tip_slowest = slowest: step { COUNT($number) }
tip_zoom = to see its steps
tip_click = click
tip_loss = loss
tip_not_counted = not counted
tip_overflow = overflow
tip_predicted = predicted { $class }
tip_skipped = skipped
tip_step = Step { COUNT($number) }, epoch { $epoch }
tip_step_alone = Step { COUNT($number) }
tip_step_estimated = Step { COUNT($number) }, epoch { $epoch }, estimated
tip_truly = Truly { $class }

tune_help = Finds the fewest workers and least prefetch within 5% of the best throughput.
tune_stale = This answer is stale: { $settings } { $count ->
        [one] has
       *[other] have
    } changed since it was measured. Tune again.

unit_cores = cores
unit_cross_entropy = cross-entropy
unit_images_per_s = images/s
unit_ms_a_step = ms a step

view_digest = Digest of pixels and labels: { $digest }

window_failed = The window has failed, for the reason above. `loaderlab train` runs the same experiment in the terminal.
window_no_dialog = No file dialog opened. On Linux, install xdg-desktop-portal or zenity, and try again.
window_no_display = There is no display to open a window on. `loaderlab train` runs the same experiment in the terminal.
window_not_opened = The window cannot be opened ({ $cause }). `loaderlab train` runs the same experiment in the terminal.

## "Benchmark this GPU", and the speedrun

card_benchmark = What this GPU can do
card_benchmark_text = As text
button_benchmark = Benchmark this GPU
button_copy_text = Copy the text
benchmark_help = Times each family of kernels, tunes them for this GPU, and says how near a step comes to its limit.
page_cannot_copy = The clipboard is closed to this page. Select the text and copy it yourself.
card_speedrun = Speedrun
speedrun_about = Keller Jordan's airbench94 takes CIFAR-10 to about 94% in ten epochs, with the images kept on the GPU.
speedrun_on_sample = The sample is too small for that: it takes all 50,000 images.
speedrun_no_accuracy_yet = Test accuracy is measured after each epoch.
button_speedrun_data = Use all 50,000 images
button_estimate = Estimate the time
chart_accuracy = Accuracy against time
axis_training_seconds = seconds of training
line_recipe_target = The paper's 94%
ink_host_work = the loop's own code
ink_pause = pause
label_evaluation = Evaluation
overview_evaluation_share = Evaluation took { $share } of the wall clock. It is in no step, so the chart and the other figures leave it out.
moment_host_work = The loop runs its own code, such as a metric. Until that is done it queues no step.
moment_pause = The loop stands still, as for a checkpoint. Workers load on until their queue is full.
sequence_terms_host_work = The loop's own code takes { $steps } steps' time.
sequence_terms_pause = A pause takes { $steps } steps' time, and here comes after every { $every }.
button_diagnose_own_job = Diagnose your own job
