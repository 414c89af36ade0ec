### Reports, studies, checkpoints and lesson files that cannot be used.

report_damaged = the report is damaged: { $cause }
report_stray_step = the report is damaged: step { $step } names a trainer or worker that did not run.
json_unreadable = it is not a whole { $format } file ({ $cause }). Save it again.
json_other_format = it is JSON, but not a { $format } file. Choose one that loaderlab saved.
file_too_new = it has version { $version }, and this loaderlab reads up to { $newest }. Update loaderlab.
checkpoint_unwritable = cannot write the checkpoint: { $cause }
checkpoint_unreadable = it is not a whole safetensors file ({ $cause }).
checkpoint_is_weights = it holds weights, not a checkpoint.
checkpoint_stray_batches = The checkpoint is damaged: it lists batches that its epoch does not have.
checkpoint_wrong_tensor = the checkpoint is damaged: { $name } should be f32 of shape { $shape }.
trace_abridged = The trace has only the latest { COUNT($steps) } steps, so that Perfetto opens it. It leaves out the { COUNT($omitted) } before them.
