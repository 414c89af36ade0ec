### Trials on a script's own loop, its device events, and advice in its own terms.

ceiling = A perfect loader would make this job { $gain }× as fast, as measured on batches that were already loaded.
ceiling_is_reached = A perfect loader would make this job no faster, as measured on batches that were already loaded.
card_trials = Tried on the script's own loop
column_fed_by = Fed by
column_gain = As fast
row_loaded_batches = batches that are already loaded
job_trials_note = Each fed the loop in turns with the loader as it is. The figures are measured, and are of training steps alone.
cli_what_if_between_trials = What if (measured where it was tried, and predicted in between):
headline_of_a_trial = With { $settings } the loop ran at { $speed } samples/s, { $gain } as fast as it is.
loader_is_made_at = The loader is made at { $place }
advice_validation_loader_at = Its loader is made at { $place }.
advice_measured_settings = These settings were measured on the script's own loop at { $speed } samples/s, { $gain } as fast:
advice_keep_loader_measured = None of the other settings that were tried was noticeably faster. Keep
advice_cheaper_loader_measured = These cheaper settings were measured to do as well, at { $speed } samples/s:
advice_too_unsteady = The machine's speed changed too much during the trials to tell whether other settings gain. Record again when it is quiet.
advice_main_guard = Workers start here by importing the script, so first put its training under: if __name__ == "__main__":
notice_trial_needs_main_guard = No workers were tried, since the script has no if __name__ == "__main__" guard, and each would run its training anew.
notice_trial_needs_in_order = in_order=False was not tried, since it came with PyTorch 2.6.
notice_trial_needs_memory = { $settings } was not tried, since its workers might not fit into the memory that is free.
notice_trial_raised = With { $settings } the loader raised { $error }, so that is not advised.
notice_cut_in_trials = The script failed or hung while its loop was fed from other sources. The timing before that is whole. --no-trials leaves them out.
notice_cut_in_profiling = The script failed or hung under torch.profiler, so the causes of idle time within a step are unknown. All else was measured before.
notice_gpu_from_events = What the GPU lost is from its own events. The profiler did not see it, so gaps between a step's kernels count as busy.
notice_gpu_from_events_and_profile = What the GPU lost is from its own events. The gaps between a step's kernels are estimated from a few more steps under the profiler.
help_no_trials = Do not feed the loop from other sources after timing it; sweep and tune then launch the script for each setting
record_trying = loaderlab: timed. Now feeding the loop from other sources, so the script's losses mean nothing from here on.
record_warns_of_relaunches = The settings could not be tried within one launch, so the script will run up to { $runs } more times, last as it is. Each run is stopped early.
record_too_unsteady = There is no winner, since the machine was too unsteady to tell the settings apart. Try again when it is quiet.
record_rough = The machine was unsteady, so the gain is rough, and a neighbour of these settings may do as well.
record_loader_is_made_at = The loader is made at { $place }.
record_gain_of_the_best = Its training steps were measured at { $gain } the speed of the script as it is.
