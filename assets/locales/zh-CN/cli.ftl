cli_error = 错误：{ $error }
cli_note = 提示：{ $text }
cli_files_left_out = 警告：已跳过 { COUNT($files) } 个文件，可用 `loaderlab data` 列出。第一个是 { $file }：{ $reason }
cli_cannot_print = 无法写出脚本：{ $cause }。
cli_no_window = 此 loaderlab 编译时未包含窗口（`desktop` feature）。`loaderlab train` 可在终端运行，其他命令见 `loaderlab --help`。
cli_dry_run_saves_nothing = 空跑不做训练，没有可保存的内容。请设置 dry_run=false。
cli_vary_without_values = --vary { $text } 没有取值。请写成 num_workers=0,2,4 的形式。
cli_exports_need_one_run = --csv 和 --trace 只针对一次运行。请只给出一份报告。

cli_is_a_lesson = { $path } 是课程。请用 `loaderlab lesson` 运行。
cli_is_a_report = { $path } 是报告。请用 `loaderlab report` 查看。
cli_is_weights = { $path } 是权重，不是 checkpoint 或报告。可用 `loaderlab train --init` 从它开始训练。
cli_is_a_checkpoint = { $path } 是 checkpoint。可用 `loaderlab train --resume` 继续训练，加上 --save 可导出权重。
cli_same_output = --{ $other } 和 --{ $flag } 指向同一个文件。请分别指定不同的文件。
cli_replaces_input = --{ $flag } 会覆盖输入文件 { $input }。请换一个文件。
cli_replaces_data = --{ $flag } 会覆盖数据目录 { $folder } 中的 { $file }。请换一个文件。

cli_progress = 第 { $step } 步，loss { $loss }
cli_progress_of = 第 { $step }/{ $steps } 步，loss { $loss }，剩余 { $time }
cli_beginning = 模型 { $model }，在 { $device }（{ $adapter }）上运行。{ $data }：{ $images } 张训练图片。
cli_accuracy = { $trainer ->
        [0] { $steps } 步后的测试准确率：{ $accuracy }%
       *[other] { $steps } 步后的测试准确率（训练器 { $trainer }）：{ $accuracy }%
    }
cli_change = 从第 { $step } 步起：{ $change }
cli_stopped = 运行已提前停止。
cli_run_failed = 运行失败：{ $error }
cli_average_step = 平均每步（预热 { $warmup } 步后，共统计 { $steps } 步）：
cli_busy = 忙碌
cli_starved = 等数据
cli_own_time = 上传、提交及其他
cli_device_wait = 等待 { $device }
cli_cores_used = { $source ->
        [spans] { $used } / { $cores } 核（由计时区间推算）
       *[process] { $used } / { $cores } 核（进程 CPU 时间）
    }
cli_workers_busy = worker 忙碌率
cli_memory = 内存
cli_memory_use = 设备上 { $on_device }，预取的 batch 最多 { $prefetched }
cli_f16 = 节省 { $saved }；因溢出跳过 { $steps } 步
cli_launches = kernel 启动
cli_launch_counts = 每步 { $dispatches } 次 dispatch，分 { $submits } 次提交
cli_verdict = { $verdict }：{ $headline }
cli_what_if = 假设推演（根据本次运行的开销预测）：
cli_device_ceiling = 不计加载的上限：{ $speed } 张/秒
cli_loader_ceiling = 仅此加载器的上限：{ $speed } 张/秒
cli_kernel_times = GPU 时间花在哪里（实测峰值：{ $peak } GFLOP/s，{ $bandwidth } GB/s）：
cli_time = 耗时
cli_ask_prediction = 输入你预测的选项编号（可留空），然后按回车。
cli_in_pytorch = PyTorch 中的写法：

help_loaderlab =
    我的 GPU 为什么闲着？在 wgpu 上训练真实的 CNN，看看 DataLoader 的每项设置有什么作用。
    不带命令时打开桌面应用。
help_with_default = { $help } [默认：{ $default }]
help_train = 训练，并说明时间花在了哪里
help_train_report = 将报告（含每一步）写为 JSON
help_csv = 将各步写为 CSV
help_trace = 将时间线写为供 Perfetto 查看的 trace
help_init = 从这些权重开始（safetensors 格式的 state_dict）
help_save = 结束时将权重写为 safetensors
help_checkpoint = 在每个 epoch 末、运行结束时，以及收到 Ctrl-C、SIGTERM 或 SIGHUP 时保存完整的运行状态
help_resume = 从 checkpoint 继续；未用参数指定的设置沿用其中的值
help_kernel_times = 运行结束后为每个 kernel 计时，并与适配器的实测峰值对比
help_report = 查看已保存的报告或作业，或对比多份报告
help_sweep = 对若干设置的每种组合各运行一次
help_vary = 一项设置及其取值；多次给出则遍历所有组合。多个层列表或增强列表之间用 ; 分隔
help_tune = 找出能喂饱 GPU 且开销最小的加载器设置
help_max_workers = 最多尝试这么多个 worker
help_output = 将脚本以 UTF-8 写入此文件
help_study_length = 除非指定或遍历 --steps、--seconds 或 --epochs，否则每次运行约 3 秒；若不足以下结论则会延长。
    不给 COMMAND 时训练的是 loaderlab 自己的模型，可用的设置见“loaderlab train --help”。
study_cut_short = 有些设置没有运行，因此没有最优结果。
help_study_report = 将实验（含每次运行的报告）写为 JSON
help_lesson = 列出课程，或运行其中一课
help_lesson_name = 课程名称，或你自己的 .toml 文件
help_lesson_report = 将结果（含每次运行的报告）写为 JSON
help_export = 将同一实验输出为 PyTorch 脚本
help_completions = 输出 shell 补全脚本
cli_share_of_wall_clock = 占总耗时的 { $share }，其他数字都不包含这部分
