### The page and the window: why a request is refused.

run_numbered = Run { $number }
run_unnumbered = This run
run_of_sweep = The sweep's last run
run_of_lesson = The lesson's last run
working_listing = Listing the files
working_recognising = Opening the file
lab_died = The trainer's worker failed

settings_locked = The settings stay as they are while a sweep runs. Stop it to change them.
change_refused = { $error } The run goes on as it was.
select_while_training = Stop the run before showing another.
data_while_training = Stop the run before opening other data.
file_while_training = Stop the run before opening { $name }.
visit_unreadable = Your work from before could not be brought back: { $cause }
visit_not_stored = Storage is blocked or full, so your work will not outlast a reload. Download what you want to keep.
visit_is_gone = it is no longer in storage.
data_is_missing = Choose { $name } again first, or use the sample.
question_missing_data = This tab was training on { $name }. A page cannot open your files by itself, so choose it again.
door_found = { $found ->
        [json] { $name } is JSON, but neither a trace nor a file that loaderlab saved.
        [picture] { $name } is a picture.
        [pictures] { $name } has pictures, which "Open data" in the playground takes.
        [document] { $name } is a document.
        [text] { $name } is text.
        [empty] { $name } is empty.
        [reports] { $name } has several reports, which open one at a time.
        [several] { $name } has several files, and none that loaderlab can open here.
       *[other] { $name } is no file that loaderlab knows.
    }
door_asked = { $asked ->
        [lesson] A lesson is a .toml file.
        [report] A report is the .json file from "Download report" or --report.
        [weights] Weights and checkpoints are .safetensors files.
        [traces] A trace is the JSON file that torch.profiler or the probe writes.
        [hand_ins] A hand-in is the .json file from "Download hand-in".
        [picture] Choose one picture, such as a PNG or a JPEG.
       *[data] Data is a folder or an archive of pictures, parquet, or the batches of CIFAR or MNIST.
    }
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
history_storage_failing = Storage is blocked or full, so these runs last only for this visit. Save a report to keep one.
history_storage_foreign = The stored runs are damaged or from a newer loaderlab, so they are left alone and new runs last only for this visit. Forget all runs to store afresh.
page_code_missing = a part of its code did not load
