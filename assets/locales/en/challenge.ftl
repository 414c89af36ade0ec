### The challenge, and the groups of lessons.

mystery_title = The mystery run
mystery_numbered = { $title }, case { $seed }
mystery_story = This run is slow, for one reason or two, and its settings are hidden. Read the chart and the timeline, and name a cause. You then have { $changes } changes, and { $cores } cores for loading, to get as near as you can to the best speed.
mystery_question = Why is this run slow?
mystery_note = What slows the run down is simulated, and scaled to that.
mystery_notice = Some costs in this run are simulated. Which ones is told at the end.
mystery_headline = The { $device } works for { $share } of the time.
mystery_withheld = This would give the answer away. Finish the challenge first, or leave it.
mystery_not_diagnosed = On this machine, something other than the hidden cause took the most time. Close other programs and run it again.
mystery_first_run = As it came
mystery_best_run = With every cure
mystery_storage = Storage is slow to read from.
mystery_transform = A transform takes too much computing.
mystery_slow_batches = A few slow batches hold up the rest.
mystery_restarts = The workers start anew for each epoch.
mystery_host_work = The loop has work of its own after each step.
mystery_pauses = The loop stops for checkpoints.
mystery_more_workers = Use { $workers } workers
mystery_deeper_prefetch = Prefetch 8 batches each
mystery_keep_workers = Keep the workers between epochs
mystery_out_of_order = Take batches as they come
mystery_transform_once = Transform once, beforehand
mystery_no_metric = Take the metric out of the step
mystery_save_in_background = Save checkpoints in the background
mystery_changes_left = { $left } { $left ->
        [one] change is
       *[other] changes are
    } left. Each comes on top of those before it.
mystery_reached = You went from { $from } to { $to }, which is { $share } of the best speed, { $best }.
mystery_two_causes = There were two causes, and either counts.
mystery_was_storage = Each batch waited { $time } for storage, against { $step } to train on it, and there was one worker. The timeline showed it reading all the time. Waiting takes no CPU, so more workers can wait side by side.
mystery_was_transform = Each batch took { $time } of computing, against { $step } to train on it. The timeline showed every worker computing all the time. With no cores left for more workers, only less work helps.
mystery_was_slow_batches = One batch in { $every } took { $times } times as long. The timeline showed one long read while the other workers stood still. Out of order, their batches pass it.
mystery_was_restarts = Each epoch began with new workers, which took { $time } to start. The chart showed one long wait for each epoch. Workers that are kept start only once.
mystery_was_host_work = After each step the loop spent { $time } on a metric, which left the device idle for { $share } of the time. No setting of the loader helps with that.
mystery_was_pauses = Every { $every } steps the loop stopped for { $time } to save, which took { $share } of the time. The chart showed evenly spaced gaps in which nothing was waiting for data.
card_name_the_cause = Name the cause
card_changes = Make it faster
button_name_the_cause = This is my answer
button_end_challenge = Finish and explain
button_another_case = Another case
column_case = Case
column_reached = Of the best speed
lesson_rule_seed = seed is a setting, so write it as settings = "seed=1".
lessons_of_the_loader = The loader's settings
lessons_of_loading = What loading costs
lessons_of_the_devices = The GPU and the CPU
lessons_of_diagnosis = Find the cause
help_challenge_seed = Which case of the mystery to take. Without it, one is drawn
help_challenge_change = In the mystery, make the change of this number. May be given up to 3 times
cli_only_for_the_challenge = --seed and --change are for `loaderlab lesson mystery`. Leave them out.
cli_bad_changes = --change takes up to { $most } different numbers, from 1 to { $changes }.
cli_ask_change = Type a change's number, or press Enter to finish:
cli_no_such_change = Type one of the numbers in the list.
cli_sketch_steps = The { $device }'s time in each of the last { $steps } steps, up to { $top }:
cli_sketch_timeline = The timeline of the last { $time }:
cli_sketch_taller = taller than the chart
cli_sketch_computing = computing
