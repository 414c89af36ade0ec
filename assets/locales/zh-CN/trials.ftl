### Trials on a script's own loop, its device events, and advice in its own terms.

ceiling = 用已加载好的批次实测：完美的加载器能让这个任务快到 { $gain } 倍。
ceiling_is_reached = 用已加载好的批次实测：即使加载器完美，这个任务也不会更快。
card_trials = 在脚本自己的循环上试过的
column_fed_by = 数据来源
column_gain = 速度倍数
row_loaded_batches = 已加载好的批次
job_trials_note = 每种来源都与现有加载器轮流给循环供数。这些数字是实测的，只算训练步。
cli_what_if_between_trials = 假如（试过的是实测值，其余是预测值）：
headline_of_a_trial = 使用 { $settings } 时，循环的速度是 { $speed } 样本/秒，是现状的 { $gain }。
loader_is_made_at = 加载器创建于 { $place }
advice_validation_loader_at = 它的加载器创建于 { $place }。
advice_measured_settings = 在脚本自己的循环上实测，这些设置达到 { $speed } 样本/秒，是现状的 { $gain }：
advice_keep_loader_measured = 试过的其他设置都没有明显更快。保持
advice_cheaper_loader_measured = 实测这些更省的设置一样快，达到 { $speed } 样本/秒：
advice_too_unsteady = 试验期间机器的速度变化太大，无法判断其他设置是否更快。请在机器空闲时再录制一次。
advice_main_guard = 这里的工作进程启动时会导入脚本，所以先把训练代码放到这一行之下：if __name__ == "__main__":
notice_trial_needs_main_guard = 没有试用工作进程：脚本没有 if __name__ == "__main__" 保护，每个进程都会重新运行训练。
notice_trial_needs_in_order = 没有试 in_order=False：它从 PyTorch 2.6 起才有。
notice_trial_needs_memory = 没有试 { $settings }：空闲内存可能容不下这些工作进程。
notice_trial_raised = 使用 { $settings } 时加载器抛出了 { $error }，因此不建议这样设置。
notice_cut_in_trials = 在改用其他来源供数时，脚本出错或卡住了。此前的计时是完整的。--no-trials 可以跳过这些试验。
notice_cut_in_profiling = 脚本在 torch.profiler 下出错或卡住了，所以一步之内空闲的原因未知。其余数据此前已经测得。
notice_gpu_from_events = GPU 损失的时间来自它自己的事件。分析器没有看到它，所以一步之内各内核之间的间隙算作忙碌。
notice_gpu_from_events_and_profile = GPU 损失的时间来自它自己的事件。一步之内各内核之间的间隙，是根据分析器下的另外几步估计的。
help_no_trials = 计时之后不改用其他来源供数；此时 sweep 和 tune 会为每种设置各启动一次脚本
record_trying = loaderlab：计时完毕。现在改用其他来源给循环供数，此后脚本的损失值没有意义。
record_warns_of_relaunches = 无法在一次启动中试完这些设置，所以脚本最多还会运行 { $runs } 次，最后一次保持原样。每次运行都会提前停止。
record_too_unsteady = 没有胜者：机器太不稳定，无法区分这些设置。请在机器空闲时再试。
record_rough = 机器不稳定，所以这个提升只是粗略值，相邻的设置也可能一样好。
record_loader_is_made_at = 加载器创建于 { $place }。
record_gain_of_the_best = 实测其训练步的速度是脚本现状的 { $gain }。
