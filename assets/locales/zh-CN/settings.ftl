group_data = 数据
group_loader = 加载器
group_simulated = 模拟开销
group_training = 训练

setting_unknown = 没有 { $name } 这项设置。可用的设置有：{ $names }。
setting_misspelt = 没有 { $name } 这项设置。是否想写 { $nearest }？可用的设置有：{ $names }。
setting_refused = { $name } 不能为 { $value }：{ $cause }
setting_out_of_range = { $name } 不能为 { $value }，允许的值：{ $allowed }。
stored_size_needs_encoding = stored_size={ $size } 需要 encoding=png 或 encoding=jpeg。

allowed_flag = true 或 false
allowed_whole = { $least } 到 { $most } 的整数
allowed_whole_or = { $word }，或 { $least } 到 { $most } 的整数
allowed_number = { $least } 到 { $most } 的数
allowed_word = { $words } 之一
allowed_augments = none，或 { $words } 中的若干项（用英文逗号分隔）
allowed_layers = auto、预设名或层列表
allowed_text = 文本
simulated_gpu_needs_dry_run = gpu_step_ms 会用模拟 GPU 代替训练。请同时设置 dry_run=true，或设置 gpu_step_ms=0。
simulated_gpu_needs_one_trainer = 多个训练器不能共用模拟 GPU。请设置 trainers=1 或 gpu_step_ms=0。
min_seconds_with_schedule = 学习率调度和 lookahead 需要知道运行长度，而 min_seconds 下长度不确定。请改用 seconds。
augments_clash = augment 不能同时包含 { $first } 和 { $second }，两者作用相同。请去掉一个。
