trace_opening = 正在打开 trace
trace_reading = 正在读取 { $name }
trace_reader_died = trace 读取器已停止
trace_sample_name = 示例（模拟任务）
trace_drop_here = 也可以把 trace 拖到任意位置。
trace_stays_here = trace 只在本机读取，不会上传。
rank_numbered = Rank { $rank }

## Refusals

trace_is_empty = 文件为空。profiler 要到 schedule 结束才写出 trace，请让任务运行到那时。
trace_is_not_json = 这不是 trace；trace 应为 JSON 或 gzip 压缩的 JSON，可用 torch.profiler 的 export_chrome_trace() 生成。
trace_has_no_events = 这是 JSON，但不是 trace：其中没有 traceEvents。可用 torch.profiler 的 export_chrome_trace() 生成 trace。
trace_is_not_pytorchs = 其中没有 PyTorch 的算子、kernel 或训练步。请用 torch.profiler 记录训练循环，并调用足够多次 step()，使 schedule 进入 active 阶段。
trace_is_a_report = 这是 loaderlab 自己的报告，不是 trace。请作为报告打开，例如用“loaderlab report”。
trace_is_execution_trace = 这是 ExecutionTraceObserver 生成的 execution trace，只有算子图，没有时间。请使用 torch.profiler 的 export_chrome_trace() 写出的文件。
trace_is_memory_snapshot = 这是供 PyTorch 显存查看器使用的内存快照，不含训练步。请使用 torch.profiler 的 export_chrome_trace() 写出的文件。
trace_is_pickle = 这是 Python pickle，可能是内存快照。请使用 torch.profiler 的 export_chrome_trace() 写出的 JSON 文件。
trace_is_tensorboard = 其中是 loss 等 TensorBoard 事件。请使用 torch.profiler 的 tensorboard_trace_handler() 写出的 .pt.trace.json 文件，它通常在同一个文件夹中。
trace_is_nsight = 这是 Nsight 报告，或 Nsight 导出的那类数据库。请用 torch.profiler 记录任务，并使用其 export_chrome_trace() 写出的文件。
trace_is_archive = 这是压缩包，但其中没有 trace。trace 的扩展名为 .json、.json.gz 或 .json.zst。
trace_archive_is_damaged = 无法解压（{ $cause }）。请重新获取，或先解压再打开其中的 trace。
trace_is_utf16 = 这是 UTF-16 文本，PowerShell 的 > 会写出这种编码。请使用 profiler 写出的原文件，或另存为 UTF-8。
trace_folder_is_empty = 其中没有文件。trace 的扩展名为 .json、.json.gz 或 .json.zst。
trace_too_large = 超过了 { $limit } 的读取上限。请少记录几步，或关闭 with_stack。
trace_expands_too_far = 解压后超过原大小的 { $times } 倍，真实的 trace 不会这样。如果确实是 trace，请先解压。
trace_value_too_large = 其中有一个值的长度超过 { $limit }，真实的 trace 不会这样。请用 torch.profiler 重新记录。
trace_nests_too_deep = JSON 嵌套超过 { $limit } 层，真实的 trace 不会这样。请用 torch.profiler 重新记录。
trace_too_many_events = 超过了 { COUNT($events) } 个事件或 { COUNT($threads) } 个线程的上限。请少记录几步。
trace_too_many_steps = 超过了 { COUNT($limit) } 步的上限。请少记录几步。
trace_too_many_files = 其中的 trace 超过 { COUNT($limit) } 个。请打开单次运行的文件夹。
trace_cut_before_a_step = 文件在第一个完整的训练步之前就中断了，可能是任务在写 trace 时被终止。请重新记录。
trace_has_no_steps = 其中没有训练步。请重新记录。
trace_damaged = 文件已损坏（{ $cause }）。请重新记录，或打开生成它的原始 trace。
trace_impossible_figures = 文件已损坏：其中有真实任务不可能出现的设置或时间。请重新记录。

## Causes and remedies

cause_loader = 等加载器供数据
cause_synchronisation = 同步
cause_blocking_copy = 阻塞式拷贝
cause_launching = 启动小 kernel
cause_host_code = 主机端代码
cause_other_ranks = 等待其他 rank
cause_unexplained = 原因不明
place_in_code = { $code } 中的 { $operator }
place_between_operators = 算子之间的 Python 代码
part_storage = 等待存储
part_opening = 打开文件
part_handing_over = 从 worker 传回数据
part_pinning = 拷入锁页内存

headline_no_gpu_no_loader = 每步耗时 { $time }，但这份 trace 中既没有 GPU，也没有加载器。
headline_no_gpu_fed = 训练循环不缺数据：只有 { $share } 的时间在等数据。未记录 GPU。
headline_no_gpu_starved = 训练循环有 { $share } 的时间在等数据。未记录 GPU。

advice_cause = { $cause }：每步 { $time }，占总时间的 { $share }。
advice_place = 占比最大的位置：{ $place }。
advice_best_case = 最好的情况：若这部分全部消除且没有新的瓶颈，速度可达 { $gain }×。
advice_communication = 仅集合通信每步就耗时 { $time }。这算作忙碌，但也可能是在等最慢的 rank。同时打开所有 rank 的 trace，就能看出是哪一个。
advice_loader_unknown = 无法确定是不是加载器的问题。可以用探针查明：“loaderlab record -- python train.py”。
advice_record = trace 无法说明加载为什么慢、需要多少 worker，但探针可以：“loaderlab record -- python train.py”。
advice_not_the_loader = 增加 worker 没有用：等数据只占 { $share } 的时间。
advice_record_longer = 长时间运行可能比这次更快或更慢，因此不作预测。请用 --steps { $steps } 记录，约需 { $time }。
advice_out_of_order = 慢 batch 挡住了其他 batch。in_order=False 预计可达 { $speed } 张/秒，但每次运行的 batch 顺序会不同。
advice_epoch_pause = 每个 epoch 都会重新启动 worker，使任务停顿约 { $time }。
advice_handing_over = 使用 worker 时，在进程间传递一个 batch 需要 { $time }。
advice_caching = worker 不变，把解码后的图片放在内存中，预计速度可达 { $gain }×。
advice_no_workers_measured = worker 的开销大于它们省下的时间。实测 { $speed } 张/秒，设置如下：
notice_left_alone = 这么快的步会被计时拖慢。不计时且不用 worker 时，脚本的速度为 { $speed } 张/秒。
advice_keep_loader = 预计没有明显更快或更省的加载器设置。请保持：
advice_change_loader = 预计 { $speed } 张/秒，速度为 { $gain }×，占用 { $cores } 核。设置如下：

remedy_add_workers = 训练循环自己加载每个 batch，设备只能等着。请让 worker 提前加载。
remedy_workers_too_slow = worker 跟不上。还有空闲的核就增加 worker，或者降低每个样本的开销。
remedy_one_stall = 大部分时间耗在一次卡顿上，例如 epoch 开始时或被慢 batch 挡住。请保留 worker，并让它们多预取一些。
remedy_synchronisation = 主机在等 GPU 的结果，来不及提交后续工作。请把数值留在 GPU 上，隔一段时间再读取。
remedy_blocking_copy = batch 拷贝到 GPU 时主机在等待。请从锁页内存做非阻塞拷贝。
remedy_launching = 主机还没启动下一个 kernel，GPU 就已算完上一个。请融合 kernel，或使用更大的 batch。
remedy_host_code = 主机在运行其他代码，而 GPU 队列是空的。请把这些代码移到数据集中或 GPU 上，或降低运行频率。
remedy_host_code_or_loader = 主机在运行其他代码，而 GPU 队列是空的。可能是在加载数据，但这份 trace 没有标记。
remedy_other_ranks = 此 rank 在等其他 rank。请从所有 rank 的 trace 中找出最慢的那个，并减少同步次数。
remedy_unexplained = trace 中没有主机端的记录，因此看不出原因。请同时记录 CPU 和 CUDA 活动。
remedy_queued_work_waits = 主机已经启动了下一个 kernel，但 GPU 没有开始执行。它所在的 stream 可能在等集合通信或另一个设备，这要看其他 rank 的 trace；也可能有其他进程共用 GPU，可用 nvidia-smi 或 rocm-smi 查看。

straggler_by_collectives = Rank { $rank } 拖了后腿：其他 rank 每步在集合通信中最多要多等 { $time }。
straggler_by_loader = Rank { $rank } 拖了后腿：它每步等加载器的时间比其他 rank 最多长 { $time }。
straggler_by_steps = Rank { $rank } 拖了后腿：它每步比其他 rank 最多慢 { $time }。
straggler_none = 这 { $ranks } 个 rank 都没有明显落后。最慢的是 Rank { $rank }，慢 { $time }，不到一步的 5%。
straggler_of_some = 这只是该任务 { COUNT($ranks) } 个 rank 中的 { COUNT($shown) } 个，其他 rank 可能更慢。
before_and_after = 每步耗时从 { $from } 变为 { $to }，速度为 { $gain }×。变化最大的是“{ $what }”，相差 { $time }。
unlike_ranks = 不比较 { $before } 和 { $after }：它们是不同的 rank，或所属任务的 rank 数不同。
unlike_device = 不比较 { $before } 和 { $after }：它们运行在不同的设备上。
unlike_sample = 不比较 { $before } 和 { $after }：其中一个是模拟的。
brief_title = loaderlab：{ $verdict }。{ $headline }
brief_of_rank = 以下数据来自 Rank { $rank }。
brief_figures = 设备：{ $device }。步数：{ COUNT($steps) }，每步 { $step }。GPU 忙碌：{ $busy }。加载等待：{ $wait }。

## What a reader must know

notice_sample = 此示例是模拟的：由 loaderlab 为一个虚构的任务生成，没有测量任何 GPU。
notice_own_export = 这份 trace 来自 loaderlab 自己的一次运行。
notice_export_abridged = trace 缺少该次运行的前 { COUNT($steps) } 步，数字可能与报告不同。
notice_cut_off = trace 不完整。只统计了其中完整的 { COUNT($steps) } 步。
notice_earlier_cycles = 每个 rank 都有多份 trace，这里是最新的一份。其他的可单独打开查看。
notice_damaged_events = { COUNT($events) } 个事件不是有效的 JSON，已跳过。
notice_files_left_out = 已跳过 { COUNT($files) } 个文件。{ $error }
notice_no_steps = 没有标记训练步，因此整个 trace 显示为一段。如需标记，请给 profiler 设置 schedule，并在每步之后调用它的 step()。
notice_steps_by_batches = profiler 没有标记训练步，因此按加载器的 batch 和优化器来划分。
notice_steps_less_validation = profiler 没有标记训练步，因此按加载器的 batch 和优化器来划分。已排除 { COUNT($batches) } 个没有反向传播的 batch（如验证阶段）。
notice_steps_by_optimizer = profiler 没有标记训练步，因此按优化器的 step 来划分。
notice_warmup = 最初 { COUNT($steps) } 步属于预热，耗时 { $time }，已排除。
notice_no_loader_spans = trace 中没有 DataLoader 区间，加载等待未知。如需记录，请开启 CPU 活动记录，并让训练循环自己迭代 torch DataLoader。
notice_loader_on_another_thread = 加载等待未知：DataLoader 由另一个线程读取，它的等待不等于训练循环的等待。可以用探针查明。
notice_no_gpu_traced = 未记录 GPU，因此用训练循环在两个 batch 之间的耗时代表设备耗时。NVIDIA 或 AMD 的 GPU 请在 profiler 的 activities 中加入 ProfilerActivity.CUDA，Intel 的请加入 ProfilerActivity.XPU。其他设备（如 Apple 的）上的工作不会被读取。
notice_unread_device = 该任务运行在 { $device } 上，loaderlab 不读取这类设备的事件。这里用训练循环在两个 batch 之间的耗时代表设备耗时。
notice_several_gpus = 该进程用了 { $gpus } 个 GPU，这里显示最忙的一个。
notice_profiler_slows = profiler 会拖慢主机，因此这里的空闲时间比平时长。
notice_profiler_slows_much = profiler 会拖慢主机，像这样开启 with_stack 或 record_shapes 时尤其明显，因此空闲时间比平时长。
notice_no_stacks = 无法得知你自己的函数。用 with_stack=True 记录即可显示函数名。
notice_ended_early = 记录尚未完成，脚本就在 { COUNT($steps) } 步后结束或被停止了。
notice_no_optimizer = 没有优化器执行过 step，因此把产出 batch 最多的加载器当作训练加载器。
notice_updates_stopped = 最初几步之后就再也监测不到优化器的步骤，使用 CUDA graph 时会这样。每个 batch 按一步计。
notice_hung = 此后脚本有 { $time } 没有新的一步，因此被结束。{ $standing }
notice_accumulation = 使用了梯度累积。这里的一步指一个 batch。
notice_background_loader = 加载器由后台线程读取。训练循环的等待时间根据 batch 到达和优化器 step 的时刻推算。
notice_iterable = 数据集是 IterableDataset。若没有按 get_worker_info() 分片，每个 worker 都会产出全部数据，因此改变 num_workers 会改变脚本读到的数据。
notice_gpu_from_profile = 各步是在不开 profiler 时计时的。每步的 GPU 时间根据开启 profiler 后多跑的几步估算。
notice_gpu_not_traced = 无法记录 GPU，因此用训练循环在两个 batch 之间的耗时来代表。
notice_loop_stands_in = 未记录 GPU，因此用训练循环在两个 batch 之间的耗时代表设备耗时。
notice_no_trial = 未测量启动 worker 和从 worker 取 batch 的开销，预测中不含这部分。
notice_no_trial_no_predictions = 不作预测：batch 加载很快，结果取决于 worker 本身的开销，而这部分没有测量。“loaderlab tune”可以测量。
notice_trial_failed = 数据集在 worker 中抛出了 { $error }，num_workers 大于 0 时可能无法使用。
notice_other_loader = 另一个加载器（{ $name }，num_workers={ $workers }）产出了 { COUNT($batches) } 个 batch，等它共花了 { $time }。

## The page and the window

verdict_fed = 数据充足
word_unknown = 未知
label_your_job = 你的任务
label_step_time = 每步耗时
label_in_detail = 详情
label_communication = 忙碌中的集合通信
label_with_ranks = 跨 rank 耗时
label_worker_memory = worker 内存
column_ms_a_step = ms/步
column_before = 之前
column_after = 之后
column_change = 变化
ink_loop = 循环自身的代码
journey_of_traced_step = 第 { $step } 步耗时 { $time }，其中 { $device } 忙碌 { $busy }。
button_open_trace = 打开 trace
button_open_ranks = 打开多 rank 文件夹
button_open_sample = 打开示例
button_see_sample = 查看诊断示例
button_reset_view = 重置
button_swap = 前后互换
button_compare_anyway = 仍然比较
button_forget_before = 停止对比
button_take_lesson = 学习这一课
button_try_in_playground = 到实验台试试
button_save_brief = { $verb ->
        [download] 下载文本
       *[save] 保存文本
    }
card_your_job = 你自己的 GPU 为什么闲着？
card_with_probe = 还没有 trace？直接记录你的脚本
card_with_profiler = 或使用 torch.profiler
card_ranks = 各 rank
card_causes = 空闲时间去哪了
card_before_and_after = 前后对比
card_send_on = 用于问题反馈
job_welcome = 打开或拖入 PyTorch 任务的 trace：一个 .json 或 .json.gz 文件，或每个 rank 各有一个文件的文件夹。你会看到每一毫秒空闲的原因，以及该改什么。trace 不会离开本机。
job_with_probe = 探针是单个 Python 文件。它无需改动你的脚本，只运行一小会儿，就能写出可用于预测其他加载器设置的 trace。
job_get_probe = 下载 loaderlab_probe.py
job_probe_command = “loaderlab probe --output loaderlab_probe.py”可写出该文件。在本机上，用“loaderlab record -- python train.py”即可一步完成。
job_with_profiler = 用这几行代码包住训练循环，再打开生成的 trace.json。
job_largest_loss = 损耗最大的一项，每步 { $time }：{ $cause }。
job_steps = 已统计 { COUNT($steps) } 步
job_before_is = “之前”指 { $name }。
job_timeline_hint = 拖动可平移，Ctrl + 滚轮可缩放。
job_causes_note = 每步的平均值及其占比。
job_playground = 任务的加载耗时和设备耗时会转为模拟开销。
job_playground_one_worker = 任务的各项耗时会转为模拟开销。trace 中看不出 worker 的数量，因此用一个 worker 代表全部。
job_worker_memory = worker 共占用 { $memory }，共享的内存页按分摊计入。
job_what_if = 这些结果由真实的调度器回放已记录的任务得出，不会实际运行任何东西。
job_measured_speed = 实测
job_predicted_speed = 预测
job_against_recorded = 相比记录
job_predicted_cores = 预测核数
job_send_on = 这段文本和报告都不含 trace 中的路径。

## The command line

help_diagnose = 根据 torch.profiler 或探针的 trace，说明任务的 GPU 为什么空闲
help_diagnosis_report = 将诊断写为 JSON，可再用“diagnose”或网页版打开
help_causes_csv = 将空闲时间的原因写为 CSV
help_rank = 详细显示此 rank，而不是最慢的那个
help_brief = 只输出几行，用于问题反馈
help_compare = 即使两份 trace 似乎来自不同任务，也进行比较
help_record = 不作改动地短暂运行 PyTorch 脚本，并给出诊断
help_record_after = 脚本会真正运行，并在结束前被停止。随后它对文件的改动会被撤销。
help_keep_writes = 允许脚本改动文件并连接实验跟踪服务，事后不作撤销
help_patience = 多久没有新的一步就视为卡死 [默认：最初几步完成前为 600，之后为 30]
help_record_trace = 保留 trace（也可用 Perfetto 打开）；有多个 rank 时各存一个文件
help_record_steps = 至少计时这么多个 batch，而不是按测量所需决定
help_record_seconds = 至少计时这么久
help_command = PyTorch 脚本的命令行，如：python train.py --batch-size 64
help_probe = 输出探针的 Python 文件，用于在未安装 loaderlab 的机器上记录脚本
cli_is_a_trace = { $path } 是 trace 或诊断结果。请用“loaderlab diagnose”打开。
cli_no_such_rank = 这些 trace 中没有 rank { $rank } 的。
cli_in_detail = 详情：{ $name }
cli_compare_anyway = 加上 --compare 仍可比较。
cli_time_and_share = { $time }，{ $share }
cli_step_over = { $time }，共统计 { COUNT($steps) } 步
cli_take_lesson = 了解原因：loaderlab lesson { $name }
record_name = 本次记录
record_progress = loaderlab：正在记录，已读取 { COUNT($batches) } 个 batch。
record_waiting = loaderlab：正在等待第一个 batch，最多等 { $time }。
record_cannot_prepare = 无法在临时目录中准备探针：{ $cause }。可用 TMPDIR 指定其他目录。
record_cannot_start = 无法运行 { $program }：{ $cause }。请在 -- 之后照常写出命令，如：python train.py
record_own_setting = --{ $flag } 只用于 loaderlab 自己的模型。脚本的参数请写在脚本名之后。
record_script_failed = 脚本运行失败（{ $status }）。错误信息见上方。
record_failed_before_torch = 脚本在导入 torch 之前就失败了（{ $status }）。错误信息见上方。如果缺少 torch，请指定装有它的 Python。
record_no_torch = 该命令没有导入 torch，因此没有记录到任何内容。Python 的 -E 和 -I 选项，以及由命令启动的容器，也会使探针无法加载。
record_no_loader = 脚本没有从 torch DataLoader 读取任何 batch，没有可诊断的加载器。如果只看 GPU，请把 torch.profiler 的 trace 交给“loaderlab diagnose”。
record_steps_without_loader = 优化器执行了 { COUNT($steps) } 步，每步 { $time }，但脚本没有从 torch DataLoader 读取任何 batch。如果只看 GPU，请把 torch.profiler 的 trace 交给“loaderlab diagnose”。
record_no_whole_step = 脚本在第一步完成之前就结束了，没有测到任何内容。
record_warns_of_sweep = 脚本最多会运行 { $runs } 次，第一次按原样运行。每次都会提前停止。
record_warns_of_tuning = 脚本通常会运行两三次，最多 { $runs } 次。每次都会提前停止。
record_warns_of_writes = 使用 --keep-writes 时，每次运行在停止前的写入都会生效。
record_no_such_program = 没有这个程序
record_no_python = 记录需要 Python 3.9 或更高版本，但命令所在目录和 PATH 中都没有。请先激活脚本的环境。
record_launcher_failed = 探针的启动器被终止或运行失败。如有错误信息，见上方。
record_probe_failed = 探针出错，记录已结束。错误信息见上方。
record_bad_patience = --patience 需要大于 0 的秒数，而不是“{ $given }”。
record_hung = 脚本已有 { $time } 没有新的一步，因此被结束。如果它需要更久，请加上 --patience SECONDS。
hang_loop = 训练循环
hang_loop_of_rank = rank { $rank } 的训练循环
hang_worker = worker { $worker }
hang_worker_of_rank = rank { $rank } 的 worker { $worker }
hang_stands = { $who } 停在 { $line } 的 { $function } 中。
hang_stands_inside = { $who } 停在 { $line } 的 { $function } 中，正在执行 { $inside }。
hang_idle = { $who } 没有要加载的数据。
hang_no_answer = { $who } 没有报告它停在哪里；磁盘失去响应时会这样。
guard_undone = loaderlab：脚本对文件的改动已撤销：恢复 { COUNT($put_back) } 个，删除 { COUNT($removed) } 个，如 { $example }。
guard_nothing_changed = loaderlab：脚本没有改动你的任何文件。
guard_shared = 另一次记录也改动了其中 { COUNT($files) } 个文件，它结束时会将其恢复。
guard_set_aside = 其间另一个进程写入了 { $path }，该内容予以保留。原先的文件现在位于 { $place }。
guard_not_put_back = 无法恢复 { $path }：{ $cause }。loaderlab 下次启动时会再试。
guard_put_right = loaderlab：上一次记录在恢复文件之前就被终止了，现已补做。
guard_not_put_right = 有一次记录被终止，它改动的文件可能尚未恢复。{ $error }
guard_no_room = 磁盘空间不足，无法在脚本改动 { $path } 时保留原件，因此记录在此之前结束。请腾出空间，或加上 --keep-writes 在无保护下运行。
guard_cannot_keep = 无法保护 { $path }（{ $cause }），因此记录在脚本改动它之前结束。--keep-writes 可在无保护下运行。
guard_database = 另一个进程正打开着数据库 { $path }，因此记录在脚本写入它之前结束。请给脚本一份副本，或让它以只读方式打开数据库。
guard_own_store = 脚本将要改动保存原件的 { $path }，因此记录在此之前结束。--keep-writes 可在无保护下运行。
guard_container = 脚本将要从容器内改动 { $path }，保护机制无法跟进。请在容器内运行 loaderlab。
guard_gateway = { $program } 启动的进程不在保护范围内，因此没有运行它。请让它来启动 loaderlab，如：{ $program } … loaderlab record -- python train.py。--keep-writes 可在无保护下运行。
guard_unguarded = 在此系统上只能撤销 Python 自身的写入，无法撤销 { $program } 的写入，因此没有运行它。请直接记录 Python 命令，或加上 --keep-writes 在无保护下运行。
record_next_run = loaderlab：第 { $number } 次运行，使用 { $loader }
record_override_failed = 脚本没有按 { $loader } 运行。可能是它的加载器每次运行都不同，或此版本的 PyTorch 缺少某项设置：in_order 从 2.6 起才有。
record_random_numbers = 每个 worker 有自己的随机数，因此改变 num_workers 后，随机变换得到的图片也会不同。
record_out_of_order = in_order=False 时，每次运行的 batch 顺序会不同。
record_best = 与实测最快相差不超过 5% 且 worker 最少的设置：
sweep_cannot_vary_in_script = 无法从脚本外部设置 { $name }。可以设置的有 num_workers、prefetch_factor、persistent_workers 和 in_order。
