working_building = 正在构建网络
working_evaluating = 正在测量测试准确率
working_reencoding = 正在重新编码图片
working_caching = 正在填充缓存
trainer_numbered = 训练器 { $trainer }

drop_last_leaves_nothing = drop_last 之后一个 batch 也不剩：训练图片只有 { $samples } 张，而 batch_size 为 { $batch_size }。请调小 batch_size，或关闭 drop_last。
reencoding_over_budget = 以 stored_size={ $size } 存储 { $samples } 张图片约需 { $needed } MiB，而上限是 { $budget } MiB。请少用一些图片：train_limit={ $fitting } 放得下。
cache_over_budget = 缓存 { $samples } 张图片约需 { $needed } MiB，而上限是 { $budget } MiB。请少用一些图片：train_limit={ $fitting } 放得下。
dry_run_has_no_network = 空跑时没有可用的网络。请设置 dry_run=false。
kernel_times_need_a_gpu = kernel 计时需要 GPU，而本次运行用的是 CPU。请设置 device=gpu。

batch_failed = 加载 batch { $batch } 失败
worker_failed = worker { $worker } 加载 batch { $batch } 失败
workers_ended = 加载器的所有 worker 都已退出。
worker_timed_out = worker { $worker } 未在 timeout={ $timeout } 秒内交付 batch { $batch }。请调大 timeout，或设为 0 表示不限时。
worker_died_loading = worker { $worker } 在加载 batch { $batch } 时意外退出：{ $cause }。请重新开始运行。
worker_died_idle = worker { $worker } 在两个 batch 之间意外退出：{ $cause }。请重新开始运行。
diverged = { $what ->
        [weights] 到第 { $step } 步时权重已变为 NaN 或无穷大，训练已停止。
       *[loss] 第 { $step } 步的 loss 变为 NaN 或无穷大，训练已停止。
    }{ $precision ->
        [f16] 请尝试比 lr={ $lr } 更小的学习率，或改用 precision=f32，因为 f16 超过 65,504 就会溢出。
       *[f32] 请尝试比 lr={ $lr } 更小的学习率。
    }

saving_needs_one_trainer = 保存时只能有一个训练器，而 trainers 为 { $trainers }。请设置 trainers=1。
resume_needs_one_trainer = 恢复训练时只能有一个训练器。请设置 trainers=1。
resume_fixed_setting = checkpoint 使用 { $setting }，恢复训练时不能更改。
resume_other_data = checkpoint 是在 { $classes } 类、{ $images } 张图片上训练的，而当前数据有 { $classes_now } 类、{ $images_now } 张。请打开相同的数据再恢复。
resume_other_class = checkpoint 中的类别 { $then } 在当前数据中是 { $now }。请打开相同的数据再恢复。
resume_steps_reached = checkpoint 已训练 { $done } 步，steps={ $steps } 时已无步可训。要继续训练，请调大 steps。
resume_epochs_reached = checkpoint 已训练 { $done } 个 epoch，epochs={ $epochs } 时已无剩余。要继续训练，请调大 epochs。
resume_seconds_reached = checkpoint 已训练 { $done } 秒，没有剩余时间。要继续训练，请调大 seconds。
working_fetching_sample = 正在下载样本
working_timing_step = 正在为一步计时
run_estimate = { $unit ->
        [seconds] 根据实测的几步，如果加载器跟得上，本次运行约需 { $amount } 秒。
        [minutes] 根据实测的几步，如果加载器跟得上，本次运行约需 { $amount } 分钟。
       *[hours] 根据实测的几步，如果加载器跟得上，本次运行约需 { $amount } 小时。
    }
cli_recipe_on_sample = 要达到该配方的准确率需要完整的 CIFAR-10，而当前是样本。可用 `loaderlab download` 下载，再传给 --data。
