verdict_loader_bound = 加载瓶颈
verdict_overhead_bound = 开销瓶颈
verdict_mixed = 混合瓶颈
verdict_unknown = 未知
verdict_gpu_bound = GPU 瓶颈
verdict_cpu_bound = CPU 瓶颈

headline_dry_run = 加载器单独运行时每秒可提供 { $speed } 张图片。
headline_too_short = 本次运行太短，无法判断。
headline_failed = 这次运行在测出速度之前就失败了。
headline_loader_bound = { $device } 没吃饱：{ $starved } 的时间在等数据。
headline_loop_waits = 训练循环有 { $starved } 的时间在等数据。
headline_overhead_bound = { $device } 不缺数据，但有 { $idle } 的时间在 kernel 启动之间空闲。
headline_idle_of_unknown_cause = { $device } 有 { $idle } 的时间空闲，但从这份 trace 看不出是否在等数据。
headline_busy = { $device } 有 { $busy } 的时间在忙。
headline_mixed = { $device } 基本吃饱了，但仍有 { $starved } 的时间在等数据。
headline_device_bound = { $device } 吃饱了：{ $busy } 的时间在忙，加载器跟得上。

finding_slow_loading = 加载一个 batch 需要 { $load }，训练它需要 { $train }。加载中最耗时的是{ $stage }，占 { $share }。
finding_slow_loading_alone = 加载一个 batch 需要 { $load }。加载中最耗时的是{ $stage }，占 { $share }。
finding_not_starved = 增加 worker 没有用：{ $device } 并没有在等数据（仅占 { $starved } 的时间）。
finding_cores_taken = 增加 worker 没有用：加载耗在计算上，而 { $cores } 个核已经占满（已用 { $used }）。
finding_short_epochs = 增加 worker 没有用：一个 epoch 只有 { COUNT($batches) } 个 batch，而预取不会跨 epoch。
finding_slow_batches = 增加 worker 没有用：等待是个别慢 batch 造成的，其耗时最高达其他 batch 的 { $factor } 倍。
finding_at_the_limit = 增加 worker 会有帮助，但 64 个已是上限。
finding_no_gain = 增加 worker 没有用：预计提升不到 5%。
finding_spare_workers = 可以减到 num_workers={ $workers }，速度基本不变：预计 { $speed } 张/秒。
finding_many_submits = 每步的启动和同步耗时 { $time }，共 { $submits } 次提交。fuse=true 只需一次。
finding_small_batches = 每步的启动和同步耗时 { $time }。调大 batch_size 可把它分摊到更多图片上。

remedy_more_workers = 设置 num_workers={ $value }，同时加载更多 batch：预计 { $speed } 张/秒，速度为 { $gain }×。
remedy_persistent_workers = 设置 persistent_workers=true，让 worker 只启动一次：预计 { $speed } 张/秒，速度为 { $gain }×。
remedy_prefetch_factor = 设置 prefetch_factor={ $value }，以缓冲耗时最高达 { $factor } 倍的慢 batch：预计 { $speed } 张/秒，速度为 { $gain }×。
remedy_out_of_order = 设置 in_order=false，不让耗时 { $factor } 倍的慢 batch 挡住其他 batch：预计 { $speed } 张/秒，速度为 { $gain }×。
remedy_steps_in_flight = 设置 steps_in_flight={ $value }，在 GPU 计算时继续往下执行：预计 { $speed } 张/秒，速度为 { $gain }×。
remedy_cache = 设置 cache=memory，每张图片只读取和解码一次：预计 { $speed } 张/秒，速度为 { $gain }×。
remedy_other = 设置 { $setting }={ $value }：预计 { $speed } 张/秒，速度为 { $gain }×。
remedy_slow_input = 请降低这部分的开销，或在训练前一次做完。
remedy_slow_storage = 请换用更快的存储，或把数据放在内存里。
price_in_cores = 这需要 { $cores } 个核。
price_in_cores_and_memory = 这需要 { $cores } 个核，预取的图片最多占用 { $memory }。

doubt_too_short = 长时间运行可能比这次更快或更慢，因此不作预测。请设置 steps={ $steps }，约需 { $time }。
doubt_cores_taken = CPU 被其他程序占用：本次运行只得到了所需 CPU 时间的 { $share }。请关闭这些程序后重新运行。
doubt_cores_taken_no_predictions = CPU 被其他程序占用：本次运行只得到了所需 CPU 时间的 { $share }。关闭这些程序并重新运行后才能预测。
doubt_not_reproduced = 预测模型无法复现本次运行，因此不作预测：它算出 { $modelled } 张/秒，而实测为 { $measured }。机器的速度可能在此期间发生了变化。

stage_starting = 启动
stage_starting_workers = 启动 worker
stage_starting_workers_simulated = 启动 worker（模拟）
stage_simulated_read = 模拟读取延迟
stage_reading = 读取
stage_decoding = 解码
stage_augmenting = 增强与归一化
stage_simulated_work = 模拟 CPU 计算
stage_transforming = 数据变换
stage_collating = 拼接（collate）
stage_computing = 数据集的其他工作
away_hidden = 标签页在后台
away_asleep = 休眠

notice_simulated = 已启用模拟开销：{ $costs }。
notice_too_many_workers = worker 数（{ $workers }）多于核数（{ $cores }）。这只在 worker 等待时有用，计算时没有用。
notice_dry_run = 这是空跑：只加载 batch，不训练。
notice_no_gpu = 正在用 CPU 训练。{ $cause }
notice_software_adapter = 这是软件适配器：这个“GPU”与加载器共用 CPU 核。
notice_estimated_timing = GPU 时间由提交和完成的时刻估算，并非来自时间戳查询。
notice_away = 统计不含标签页在后台或机器休眠期间的 { COUNT($steps) } 步。
notice_simulated_gpu = GPU 是模拟的：batch 会真实加载，但不训练。
notice_coarse_clocks = LOADERLAB_COARSE_CLOCKS 已把时钟精度降到浏览器的水平。
notice_browsers_gpu = 在 Windows 上，此浏览器总是使用负责绘制的 GPU，这里是 { $adapter }。如果电脑有更快的 GPU，请开启 chrome://flags/#force-high-performance-gpu 并重启浏览器。
notice_rounded_cores = 无论实际有多少核，Safari 都只向网页报告 4 或 8 核。对计算型加载的预测直接采用它报告的 { $cores } 核。
notice_own_pipeline = 这些数字来自 loaderlab 自己的解码器和模型，图片已缩放到 32 × 32。PyTorch 任务加载同样文件的方式不同，可能需要多得多的 worker。
notice_page_cache = 打开数据时刚读过这些文件，只要放得下，读取就会命中系统的页缓存。冷存储更慢，可用 read_latency_ms 模拟。
notice_classes_left_out = train_limit={ $limit } 只取最前面的图片，其中缺少部分类别。balanced=true 会从每类取同样多的图片。
headline_pauses = { $device } 有数据可用，却有 { $share } 的时间停在暂停中。
headline_host_work = { $device } 有数据可用，却有 { $share } 的时间在等循环自身的代码。
cause_pauses = 暂停（如保存检查点）
remedy_host_work = 循环自身的代码（由 host_work_ms 模拟）拖住了下一步。在真实任务中，指标可以每个 epoch 只算一次。
remedy_pauses = 循环因 pause_ms 模拟的暂停而停下。在真实任务中，可以少保存、少验证，或在后台写入。
finding_waits_for_slow_batches = 等待主要花在少数几个远比其他慢的 batch 上。
finding_waits_for_new_workers = 等待主要发生在 epoch 开始时，那时新的 worker 正在启动。
