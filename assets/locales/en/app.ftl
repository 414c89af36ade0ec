### The page and the window: why a request is refused.

run_numbered = Run { $number }
run_unnumbered = This run
run_of_sweep = The sweep's last run
run_of_lesson = The lesson's last run
working_listing = Listing the files
lab_died = The trainer's worker failed

settings_locked = The settings stay as they are while a sweep runs. Stop it to change them.
change_refused = { $error } The run goes on as it was.
select_while_training = Stop the run before showing another.
data_while_training = Stop the run before opening other data.
file_while_training = Stop the run before opening { $name }.
classify_refused = { $name } cannot be classified. { $reason }
weights_need_a_run = There are no trained weights yet. Finish or stop a run first.
weights_still_training = This run is still training. Finish or stop it first.
weights_of_failed_run = This run failed before it had weights to save.
weights_not_in_run = { $run } has figures but no weights. Choose a run that was trained here, on the Files tab.
not_safetensors = it is not a safetensors file, or it is cut off.
nothing_to_save = There is no run to save yet. Press Start.
study_is_empty = { $name } is a study with no runs, so there is nothing to show.
script_needs_data = The script needs the data's classes, and the data is not open yet. Press Start to open it.
script_of_old_report = This report does not say how its data was stored, so no script can read it. Open that data and use the same settings.
lesson_not_beside_the_site = A lesson's file must lie beside the site, and be named as in lesson=week-3/mine.toml.
snapshot_unreadable = The run from before could not be brought back: { $cause }
history_storage_failing = Storage is blocked or full, so these runs last only for this visit. Save a report to keep one.
history_storage_foreign = The stored runs are damaged or from a newer loaderlab, so they are left alone and new runs last only for this visit. Forget all runs to store afresh.
