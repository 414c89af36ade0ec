### A job that is watched to its end, or attached to.

watch_too_short = The loop ran too briefly to tell. It needs about a second after its first steps.
notice_silent = The last { $time } had no step, and are left out of the shares.
notice_attached = The job was read from outside for { $time }. That tells neither its steps nor its loader's settings, and it may do other things at other times.
notice_watching = The job was still running when this was written, { $time } after its first steps.
notice_watched = The job was watched for { $time }, from its first steps to its last.
notice_gpu_from_nvml = The GPU's utilization is NVML's. Its idle time is put down to input first, and then to host code.
notice_gpu_may_hide = The job has a GPU, whose own time is unknown. These shares are the host's, and a GPU that works behind it loses less.
finding_title_with_no_steps = { $cause }: { $share }
advice_cause_with_no_steps = { $cause }: { $share } of the time.
advice_shift = At { $at }, a step went from { $from } to { $to }.
remedy_line_grew = This line went from { $from } to { $to }.
remedy_all_grew = No one line grew. See whether another program began to use the machine then.
remedy_storage_grew = It waits for storage. A cache may have run out, or others may have begun to use the drive.
remedy_model_grew = It runs the model, so look for longer inputs, a GPU that is hot or shared, or another rank that is waited for.
advice_line_shrank = Most of that was at { $place }. The shares are of the whole run, with its slow part.
cause_shared_gpu = Others use the GPU
remedy_shared_gpu = Other processes were on it { $share } of the time. nvidia-smi lists them, and CUDA_VISIBLE_DEVICES chooses another GPU.
cause_throttled_gpu = The GPU is throttled
remedy_throttled_gpu = Its clocks were lowered for heat or power supply { $share } of the time. "nvidia-smi -q -d PERFORMANCE" says which.
advice_record_to_try = No other loader settings were tried, since the job is left as it is. "loaderlab record" measures them.
unlike_no_steps = The steps of a job that was attached to are unknown, so the two cannot be compared.
straggler_none_by_samples = None of these { $ranks } ranks straggles much.
straggler_since = Rank { $rank } has been the straggler since { $at }: others wait for it up to { $share } of the time.
straggler_by_own_work = Rank { $rank } is the straggler: others wait for it up to { $share } of the time.
chart_over_time = Where the time goes, over time
unit_steps_per_s = steps/s
line_loop_memory = The loop's process
line_worker_memory = Workers, with what they share
line_throttled = Throttled
card_gpu_by_nvml = The GPU, by NVML
card_gpu_memory = The GPU's memory
help_watch = For trouble that comes later: run the real job to its end, unchanged, and diagnose all of it
help_attach = For a job that is already running: read it from outside for some seconds
help_watch_after = The job keeps its output, its signals and its exit status. loaderlab speaks on stderr, and keeps its files fresh while the job runs.
help_attach_after = The job is never stopped. Reading another process may need sudo.
help_pid = The Python that trains, or a process above it, such as torchrun
help_attach_seconds = How long to read it, rather than 6 s
help_html = Write one page with the charts and findings, which any browser opens offline
help_history_trace = Keep the job's history, which "diagnose" and the page open; with several ranks, one file for each
cli_html_needs_a_run = --html needs a report or a study, and these files have no runs.
watch_historian_failed = The process that keeps the history failed. If it has an error, that is above.
watch_no_steps = No training loop was seen, or it ended within its first steps. Python's -E and -I keep the watching out, and so does a PYTHONPATH that is set anew.
watch_goes_without = The job runs unwatched. { $error }
watch_cannot_save = The job goes on, and this will be tried again: { $error }
attach_bad_pid = "{ $given }" is no process id. "pgrep -af python" lists those of the running Pythons.
attach_bad_seconds = --seconds must be from 1 to { $most }, and not "{ $given }". For a whole run, use "loaderlab watch".
attach_reading = loaderlab: reading process { $pid } for { $time }.
attach_no_process = No process { $pid } is running. "pgrep -af python" lists the Pythons that are. In a container, a process has another id.
attach_is_stopped = Process { $pid } is stopped, as by Ctrl-Z. Let it go on first, with "fg" or "kill -CONT { $pid }".
attach_no_python = Process { $pid } is { $name }, and neither it nor any below it is a Python. "pgrep -af python" lists those.
attach_cannot_read = Process { $pid } cannot be read: { $cause }. "loaderlab watch" needs no such reading.
attach_is_a_worker = Process { $pid } is a DataLoader's worker. Attach to its loop: loaderlab attach { $parent }
attach_no_loop = No training was seen in process { $pid } or below it. It may be starting, stuck or waiting: try again, or for more --seconds.
attach_no_permission = Reading process { $pid } is not permitted. { $system ->
        [windows] Run this again in a terminal that was opened as administrator.
        [macos] Run: sudo "{ $program }" attach { $pid }
       *[other] Run: sudo "{ $program }" attach { $pid }
            In Docker, start the container with --cap-add SYS_PTRACE. With neither, start the job under "loaderlab watch".
    }
card_host_memory = Memory
