### Sweep, tune and lessons. A lesson's own texts are in its file.

sweep_varies_data = A sweep runs on one data set, so data cannot be varied.
sweep_no_values = There are no values for { $name }. Give some, such as 0,2,4.
sweep_varies_twice = { $name } is varied twice. Give all its values in one list.
sweep_too_large = That sweep has more than { $most } runs. Give fewer values.
sweep_length_overridden = Varying { $name } would change nothing, as { $other } sets the length of each run. Leave { $other } unset.
tune_without_workers = With cache=gpu there are no workers to tune. Set cache=none.
tune_conclusion = { $settings } is the cheapest setting within 5% of the best: { $speed } images/s, utilization { $busy }, { $cores } cores.
tune_fewer_than_predicted = A single run advises num_workers={ $predicted }. That measured { $speed } images/s, so fewer do about as well.
tune_more_than_predicted = A single run advises num_workers={ $predicted }, but that measured only { $speed } images/s.
tune_advice_too_short = A single run advises num_workers={ $predicted }. That measured { $speed } images/s, but its run was too short to count. Give tune longer runs.
tune_capped = A single run advises num_workers={ $predicted }, which is more than tune was allowed to try.
tune_scope = This answer is for loaderlab's own decoder and model, on 32 × 32 images. It does not carry over to a PyTorch job.
sweep_fastest = The fastest is { $run }, at { $speed } images/s.
sweep_tie = It is a tie: { $count } runs are within each other's spread for the fastest ({ $runs }).
study_confirmed = The winner was measured twice: { $first }, then { $second } images/s.
study_too_short = { $runs ->
        [one] One run was too short to tell, so a long run may differ from it.
       *[other] { $runs } runs were too short to tell, so long runs may differ from them.
    } Leave the length unset, and each gets what it needs, up to a minute.
label_longer = { $label }, for longer
label_again = { $label }, again
label_most_workers = Most workers

## Calibration. $why says why real decoding was passed over.

calibrating = Measuring this machine
calibration_step = Here a training step on { $batch_size } { $batch_size ->
        [one] image
       *[other] images
    } takes { $step }.
calibration_all_real = All the work is real; nothing is simulated.
calibration_real_load = The load is real: each image is decoded from a JPEG { $side } pixels wide.
calibration_simulated_wait = { $why ->
        [cores] Slow storage is simulated, by a wait of { $load } for each batch, as too few cores are free here for real decoding.
        [quick] Slow storage is simulated, by a wait of { $load } for each batch, as real decoding is too quick here.
       *[chosen] Slow storage is simulated, by a wait of { $load } for each batch.
    }
calibration_simulated_work = { $why ->
        [cores] Decoding is simulated, by { $load } of arithmetic for each batch, as too few cores are free here for real decoding.
        [quick] Decoding is simulated, by { $load } of arithmetic for each batch, as real decoding is too quick here.
       *[chosen] Decoding is simulated, by { $load } of arithmetic for each batch.
    }
calibration_slow_start = A slow start is simulated: each new worker takes { $start } longer.
calibration_simulated_gpu = The GPU is simulated.
calibration_repeated = The machine's speed changed during the first try, so it was measured again.
lesson_needs_real_steps = This lesson is about what the GPU itself does, and the simulated one takes the same time whatever it is given.
lesson_needs_gpu = This lesson is about a GPU that works beside the trainer, and here the CPU does the training.
lesson_needs_hardware = This lesson needs a hardware GPU. The one here ({ $adapter }) is a program that runs on the CPU, so whatever it does is still the CPU's work.
lesson_needs_more_cores = This lesson needs { $least } cores or more, and this machine has { $cores }.
lesson_needs_fewer_cores = This lesson has to use up every core. It can on { $most }, but this machine has { $cores }.
lesson_needs_f16 = This lesson needs f16, which this device does not have.

## The outcome.

outcome_shown = Shown
outcome_not_shown = Not shown
outcome_unavailable = Unavailable
outcome_with_reason = { $outcome }. { $reason }
lesson_unfinished = The lesson did not get to the end of its last run.
claim_moved = { $direction ->
        [down] { $metric } went from { $from } to { $to }, down { $factor } times; the claim is down { $by } times or more.
       *[up] { $metric } went from { $from } to { $to }, up { $factor } times; the claim is up { $by } times or more.
    }
claim_unmoved = { $direction ->
        [down] { $metric } went from { $from } to { $to }; the claim is down { $by } times or more.
       *[up] { $metric } went from { $from } to { $to }; the claim is up { $by } times or more.
    }
claim_holds = { $metric } went from { $from } to { $to }; it had to keep { $share }.
claim_holds_between = { $metric } went from { $from } to { $to }; it had to stay between { $least } and { $most } of what it was.
answer_predicted = You predicted it: { $right }
answer_other = You chose: { $chosen } What happened: { $right }
answer_unpredicted = What happened: { $right }
answer_not_shown = Expected, but not measured this time: { $right } Other programs can disturb a run, so close them and try again.
answer_unavailable = Expected on a machine that can show it, and not measured here: { $right }
column_run = Run
images_per_second = { $speed } images/s
cores_in_use = { $cores } cores
metric_images_per_s = Throughput
metric_gpu_utilization = Utilization
metric_gpu_starved_share = Starved time
metric_cpu_cores_used = CPU load
metric_step_ms = Time per step
metric_gpu_busy_ms = Device time per step
metric_loader_wait_ms = Loader wait
metric_load_ms = Time to load a batch
metric_prefetch_bytes = Memory in waiting batches

## Mistakes in a lesson's file.

lesson_unknown = There is no lesson { $name }. Name a .toml file, or one of: { $names }.
lesson_not_text = it is not text. Save it as UTF-8.
lesson_unreadable = line { $line }: { $cause }. docs/teaching.md describes a lesson's file.
lesson_setting_without_value = { $pair } has no value. Write it as num_workers=4.
placeholder_unknown_run = the runs are before, second and after.
placeholder_too_early = only the first run has been measured by then.
metric_unknown = there is no metric { $name }. The metrics are: { $names }.
lesson_rule_choices = choices must list two or more different answers.
lesson_rule_answer = answer must be a choice's number, from 1.
lesson_rule_runs = there must be from 2 to 6 [[run]] tables.
lesson_rule_steps = scale.steps must be from 8 to 10000.
lesson_rule_batches = scale.batches_per_epoch must be from 1 to 10000.
lesson_rule_scale = scale.seconds, load, load_per_core, worker_start, host_work and pause must be from 0 to 100.
lesson_rule_claim = claim.by must be a factor above 1.
lesson_rule_holds = holds.at_least must be a share up to 1, and holds.at_most a factor from 1.
lesson_rule_source = source.url must begin with https://.
lesson_rule_load_by = load_by must list decoding, waiting or computing.
lesson_rule_data = all of a lesson's runs use one data set, so data and labels belong in the settings above the first [[run]].
calibration_host_work = The loop's own code is simulated: { $time } after each step.
calibration_pause = The pauses are simulated, and take { $time } each.
