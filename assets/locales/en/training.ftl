### Loading and training: progress, and why a run is refused or ends early.

working_building = Setting up the network
working_evaluating = Measuring test accuracy
working_reencoding = Re-encoding the images
working_caching = Filling the cache
trainer_numbered = Trainer { $trainer }

drop_last_leaves_nothing = drop_last leaves no batch: there { $samples ->
        [one] is 1 training image
       *[other] are { $samples } training images
    } and batch_size is { $batch_size }. Lower batch_size, or turn drop_last off.
reencoding_over_budget = Storing { $samples } images at stored_size={ $size } would take about { $needed } MiB, and the budget is { $budget } MiB. Use fewer of them: train_limit={ $fitting } fits.
cache_over_budget = Caching { $samples } images would take about { $needed } MiB, and the budget is { $budget } MiB. Use fewer of them: train_limit={ $fitting } fits.
dry_run_has_no_network = A dry run has no network to ask. Set dry_run=false.
kernel_times_need_a_gpu = Kernel times need a GPU, and this run is on the CPU. Set device=gpu.

batch_failed = Loading batch { $batch } failed
worker_failed = Loader worker { $worker } failed on batch { $batch }
workers_ended = All loader workers have ended.
worker_timed_out = Loader worker { $worker } did not deliver batch { $batch } within timeout={ $timeout } seconds. Raise timeout, or set it to 0 for no limit.
worker_died_loading = Loader worker { $worker } died while loading batch { $batch }: { $cause }. Start the run again.
worker_died_idle = Loader worker { $worker } died between batches: { $cause }. Start the run again.
diverged = { $what ->
        [weights] The weights became NaN or infinite by step { $step }, so training has stopped.
       *[loss] The loss became NaN or infinite at step { $step }, so training has stopped.
    } { $precision ->
        [f16] Try a learning rate lower than lr={ $lr }, or precision=f32, as f16 overflows at 65,504.
       *[f32] Try a learning rate lower than lr={ $lr }.
    }

saving_needs_one_trainer = Saving needs a single trainer, and trainers is { $trainers }. Set trainers=1.
resume_needs_one_trainer = Resuming needs a single trainer. Set trainers=1.
resume_fixed_setting = The checkpoint has { $setting }, which cannot change on resuming.
resume_other_data = The checkpoint was trained on { $images } { $images ->
        [one] image
       *[other] images
    } in { $classes } { $classes ->
        [one] class
       *[other] classes
    }, and the data in use has { $images_now } in { $classes_now }. Open the same data to resume.
resume_other_class = The checkpoint has the class { $then } where the data in use has { $now }. Open the same data to resume.
resume_steps_reached = The checkpoint has done { $done } { $done ->
        [one] step
       *[other] steps
    }, so steps={ $steps } leaves none to train. Raise steps to train on.
resume_epochs_reached = The checkpoint has done { $done } { $done ->
        [one] epoch
       *[other] epochs
    }, so epochs={ $epochs } leaves none to train. Raise epochs to train on.
resume_seconds_reached = The checkpoint has trained for { $done } s, which leaves no time. Raise seconds to train on.
working_fetching_sample = Fetching the sample
working_timing_step = Timing a step
run_estimate = { $unit ->
        [seconds] From a few timed steps, this run will take about { $amount } s, if the loader keeps up.
        [minutes] From a few timed steps, this run will take about { $amount } minutes, if the loader keeps up.
       *[hours] From a few timed steps, this run will take about { $amount } hours, if the loader keeps up.
    }
cli_recipe_on_sample = The recipe's accuracy takes the whole CIFAR-10, and this is the sample. `loaderlab download` fetches it, for --data.
