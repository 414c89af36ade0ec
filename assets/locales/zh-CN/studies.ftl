sweep_varies_data = 扫参只在一个数据集上进行，不能遍历 data。
sweep_no_values = { $name } 没有取值。请给出几个，如 0,2,4。
sweep_varies_twice = { $name } 被遍历了两次。请把所有取值写在一个列表中。
sweep_too_large = 这次扫参超过 { $most } 次运行。请减少取值。
sweep_length_overridden = 每次运行的长度由 { $other } 决定，遍历 { $name } 不会有效果。请不要设置 { $other }。
tune_without_workers = cache=gpu 时没有可调优的 worker。请设置 cache=none。
tune_conclusion = 在与最佳相差不超过 5% 的设置中，{ $settings } 开销最小：{ $speed } 张/秒，利用率 { $busy }，占用 { $cores } 核。
tune_fewer_than_predicted = 单次运行的建议是 num_workers={ $predicted }，实测为 { $speed } 张/秒，可见更少的 worker 效果也差不多。
tune_more_than_predicted = 单次运行的建议是 num_workers={ $predicted }，但实测只有 { $speed } 张/秒。
tune_advice_too_short = 单次运行建议 num_workers={ $predicted }。它实测 { $speed } 张/秒，但运行太短，不能计入。请让调优运行得更久。
tune_capped = 单次运行的建议是 num_workers={ $predicted }，超出了调优允许尝试的范围。
tune_scope = 此结论针对 loaderlab 自己的解码器和模型，图片为 32 × 32，不能照搬到 PyTorch 任务。
sweep_fastest = 最快的是 { $run }，{ $speed } 张/秒。
sweep_tie = 不分高下：最快的 { $count } 次运行相差都在波动范围内（{ $runs }）。
study_confirmed = 最优设置测了两次：先是 { $first } 张/秒，后是 { $second } 张/秒。
study_too_short = 有 { $runs } 次运行太短，无法判断，长时间运行的结果可能不同。不设置长度，每次运行就会按需延长，最多一分钟。
label_longer = { $label }，延长
label_again = { $label }，复测
label_most_workers = worker 上限

## Calibration

calibrating = 正在测量本机性能
calibration_step = 在本机上，{ $batch_size } 张图片训练一步需要 { $step }。
calibration_all_real = 所有工作都是真实的，没有任何模拟。
calibration_real_load = 加载是真实的：每张图片都从宽 { $side } 像素的 JPEG 解码而来。
calibration_simulated_wait = { $why ->
        [cores] 本机空闲的核太少，不够做真实解码，因此让每个 batch 等待 { $load } 来模拟慢速存储。
        [quick] 本机的真实解码太快，因此让每个 batch 等待 { $load } 来模拟慢速存储。
       *[chosen] 让每个 batch 等待 { $load } 来模拟慢速存储。
    }
calibration_simulated_work = { $why ->
        [cores] 本机空闲的核太少，不够做真实解码，因此让每个 batch 做 { $load } 的运算来模拟解码。
        [quick] 本机的真实解码太快，因此让每个 batch 做 { $load } 的运算来模拟解码。
       *[chosen] 让每个 batch 做 { $load } 的运算来模拟解码。
    }
calibration_slow_start = 模拟了缓慢的启动：每个新 worker 多花 { $start }。
calibration_simulated_gpu = GPU 是模拟的。
calibration_repeated = 第一次尝试期间机器速度有变化，因此重新测量了一次。
lesson_needs_real_steps = 本课讲的是 GPU 本身的工作，而模拟 GPU 无论做什么耗时都一样。
lesson_needs_gpu = 本课讲的是与训练器并行工作的 GPU，而这里是用 CPU 训练。
lesson_needs_hardware = 本课需要硬件 GPU。这里的 GPU（{ $adapter }）是在 CPU 上运行的程序，它做的事仍由 CPU 承担。
lesson_needs_more_cores = 本课至少需要 { $least } 个核，而本机有 { $cores } 个。
lesson_needs_fewer_cores = 本课需要占满所有核，最多能占满 { $most } 个，而本机有 { $cores } 个。
lesson_needs_f16 = 本课需要 f16，而此设备不支持。

## The outcome

outcome_shown = 已验证
outcome_not_shown = 未能验证
outcome_unavailable = 无法运行
outcome_with_reason = { $outcome }。{ $reason }
lesson_unfinished = 课程的最后一次运行没有跑完。
claim_moved = { $direction ->
        [down] { $metric }从 { $from } 变为 { $to }，降至 1/{ $factor }；预期是降至 1/{ $by } 或更低。
       *[up] { $metric }从 { $from } 变为 { $to }，升至 { $factor } 倍；预期是升至 { $by } 倍或更高。
    }
claim_unmoved = { $direction ->
        [down] { $metric }从 { $from } 变为 { $to }；预期是降至 1/{ $by } 或更低。
       *[up] { $metric }从 { $from } 变为 { $to }；预期是升至 { $by } 倍或更高。
    }
claim_holds = { $metric }从 { $from } 变为 { $to }；要求不低于原来的 { $share }。
claim_holds_between = { $metric }从 { $from } 变为 { $to }；要求保持在原来的 { $least } 到 { $most } 之间。
answer_predicted = 你预测对了：{ $right }
answer_other = 你的选择：{ $chosen } 实际结果：{ $right }
answer_unpredicted = 实际结果：{ $right }
answer_not_shown = 预期如此，但这次没有测到：{ $right } 其他程序可能干扰运行，请关闭后重试。
answer_unavailable = 在满足条件的机器上预期如此，本机未测量：{ $right }
column_run = 运行
images_per_second = { $speed } 张/秒
cores_in_use = { $cores } 核
metric_images_per_s = 吞吐量
metric_gpu_utilization = 利用率
metric_gpu_starved_share = 等数据时间
metric_cpu_cores_used = CPU 负载
metric_step_ms = 每步耗时
metric_gpu_busy_ms = 每步设备耗时
metric_loader_wait_ms = 加载等待
metric_load_ms = 单个 batch 加载耗时
metric_prefetch_bytes = 排队 batch 所占内存

## Mistakes in a lesson's file

lesson_unknown = 没有 { $name } 这门课程。请指定一个 .toml 文件，或以下之一：{ $names }。
lesson_not_text = 不是文本。请保存为 UTF-8。
lesson_unreadable = 第 { $line } 行：{ $cause }。课程文件的格式见 docs/teaching.md。
lesson_setting_without_value = { $pair } 没有值。请写成 num_workers=4 的形式。
placeholder_unknown_run = 运行只能是 before、second 或 after。
placeholder_too_early = 此时只测量了第一次运行。
metric_unknown = 没有 { $name } 这项指标。可用的指标有：{ $names }。
lesson_rule_choices = choices 必须列出至少两个不同的答案。
lesson_rule_answer = answer 必须是选项的编号，从 1 开始。
lesson_rule_runs = 必须有 2 到 6 个 [[run]] 表。
lesson_rule_steps = scale.steps 必须在 8 到 10000 之间。
lesson_rule_batches = scale.batches_per_epoch 必须在 1 到 10000 之间。
lesson_rule_scale = scale.seconds、load、load_per_core、worker_start、host_work 和 pause 必须在 0 到 100 之间。
lesson_rule_claim = claim.by 必须是大于 1 的倍数。
lesson_rule_holds = holds.at_least 必须是不超过 1 的比例，holds.at_most 必须是不小于 1 的倍数。
lesson_rule_source = source.url 必须以 https:// 开头。
lesson_rule_load_by = load_by 必须列出 decoding、waiting 或 computing。
lesson_rule_data = 一节课的所有运行共用一个数据集，所以 data 和 labels 要写在第一个 [[run]] 之前的 settings 里。
calibration_host_work = 循环自身的代码是模拟的：每步之后耗时 { $time }。
calibration_pause = 停顿是模拟的，每次 { $time }。
