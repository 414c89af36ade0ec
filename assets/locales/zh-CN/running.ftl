### 全程观察或中途附加的任务。

watch_too_short = 训练循环运行得太短，无法判断。最初几步之后至少需要约一秒。
notice_silent = 最后 { $time } 没有新的步，未计入各项占比。
notice_attached = 从外部读取了该任务 { $time }。这样看不到它的步数和加载器设置，它在其他时间也可能在做别的事。
notice_watching = 写入此文件时任务仍在运行，距最初几步 { $time }。
notice_watched = 从最初几步到最后一步，共观察该任务 { $time }。
notice_gpu_from_nvml = GPU 利用率来自 NVML。其空闲时间先归于输入，再归于主机代码。
notice_gpu_may_hide = 该任务使用 GPU，但 GPU 自身的时间未知。这些占比是主机的；在主机之后排队工作的 GPU 损失会更少。
finding_title_with_no_steps = { $cause }：{ $share }
advice_cause_with_no_steps = { $cause }：占 { $share } 的时间。
advice_shift = 在 { $at } 时，每步从 { $from } 变为 { $to }。
remedy_line_grew = 这一行从 { $from } 变为 { $to }。
remedy_all_grew = 没有哪一行单独变慢。请查看当时是否有其他程序开始使用这台机器。
remedy_storage_grew = 它在等待存储。可能是缓存已用尽，或有其他程序开始使用该磁盘。
remedy_model_grew = 这一行运行模型，请检查输入是否变长、GPU 是否过热或被共用，或是否在等待另一个 rank。
advice_line_shrank = 差别主要在 { $place }。各项占比针对整次运行，包含较慢的那一段。
cause_shared_gpu = GPU 被其他进程共用
remedy_shared_gpu = 有 { $share } 的时间其他进程也在这块 GPU 上。nvidia-smi 可列出它们，CUDA_VISIBLE_DEVICES 可选择另一块 GPU。
cause_throttled_gpu = GPU 被降频
remedy_throttled_gpu = 有 { $share } 的时间它因温度或供电而降频。"nvidia-smi -q -d PERFORMANCE" 可说明具体原因。
advice_record_to_try = 任务保持原样，因此没有尝试其他加载器设置。"loaderlab record" 可以实测它们。
unlike_no_steps = 附加读取的任务步数未知，因此两者无法比较。
straggler_none_by_samples = 这 { $ranks } 个 rank 都没有明显掉队。
straggler_since = 自 { $at } 起，rank { $rank } 成为掉队者：其他 rank 最多有 { $share } 的时间在等它。
straggler_by_own_work = rank { $rank } 是掉队者：其他 rank 最多有 { $share } 的时间在等它。
chart_over_time = 时间去向随时间的变化
unit_steps_per_s = 步/秒
line_loop_memory = 训练循环的进程
line_worker_memory = worker（含共享部分）
line_throttled = 被降频
card_gpu_by_nvml = GPU（据 NVML）
card_gpu_memory = GPU 显存
help_watch = 问题出现得较晚时：原样运行真实任务直到结束，并诊断全过程
help_attach = 任务已在运行时：从外部读取它几秒钟
help_watch_after = 任务的输出、信号和退出状态保持不变。loaderlab 只写 stderr，并在任务运行期间持续更新它的文件。
help_attach_after = 任务不会被暂停。读取其他进程可能需要 sudo。
help_pid = 负责训练的 Python 进程，或它的上级进程，如 torchrun
help_attach_seconds = 读取多久，默认 6 秒
help_html = 写出一个包含图表和结论的页面，任何浏览器都可离线打开
help_history_trace = 保存任务的历史记录，可用 "diagnose" 或网页打开；有多个 rank 时每个一个文件
cli_html_needs_a_run = --html 需要报告或研究文件，而这些文件里没有运行记录。
watch_historian_failed = 保存历史记录的进程出错了。如有错误信息，见上方。
watch_no_steps = 没有看到训练循环，或它在最初几步内就结束了。Python 的 -E、-I 以及重新设置的 PYTHONPATH 都会使观察失效。
watch_goes_without = 任务将在不被观察的情况下运行。{ $error }
watch_cannot_save = 任务继续运行，稍后会重试：{ $error }
attach_bad_pid = "{ $given }" 不是进程号。"pgrep -af python" 可列出正在运行的 Python 进程。
attach_bad_seconds = --seconds 必须在 1 到 { $most } 之间，不能是 "{ $given }"。要观察整次运行，请用 "loaderlab watch"。
attach_reading = loaderlab：正在读取进程 { $pid }，共 { $time }。
attach_no_process = 没有正在运行的进程 { $pid }。"pgrep -af python" 可列出正在运行的 Python 进程。容器内的进程号与外部不同。
attach_is_stopped = 进程 { $pid } 已被暂停（例如按了 Ctrl-Z）。请先用 "fg" 或 "kill -CONT { $pid }" 让它继续。
attach_no_python = 进程 { $pid } 是 { $name }，它和它的子进程都不是 Python。"pgrep -af python" 可列出 Python 进程。
attach_cannot_read = 无法读取进程 { $pid }：{ $cause }。"loaderlab watch" 不需要这种读取。
attach_is_a_worker = 进程 { $pid } 是 DataLoader 的 worker。请附加到它的训练进程：loaderlab attach { $parent }
attach_no_loop = 在进程 { $pid } 及其子进程中没有看到训练。它可能正在启动、卡住或等待：请重试，或加大 --seconds。
attach_no_permission = 没有权限读取进程 { $pid }。{ $system ->
        [windows] 请在以管理员身份打开的终端里重新运行。
        [macos] 请运行：sudo "{ $program }" attach { $pid }
       *[other] 请运行：sudo "{ $program }" attach { $pid }
            在 Docker 中，请用 --cap-add SYS_PTRACE 启动容器。两者都不行时，请用 "loaderlab watch" 启动任务。
    }
card_host_memory = 内存
