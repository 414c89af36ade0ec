axis_run = 运行
axis_seconds = 秒
axis_step = 步
axis_steps_per_bar = 步，每柱 { COUNT($steps) } 步
axis_workers = worker 数

bar_cores_used = 已用核数
bar_workers = worker { $first }–{ $last }

button_back = 上一刻
button_carry_on = 继续训练
button_carry_on_from = 从第 { $step } 步继续
button_classify = 识别图片
button_clear_download = 清除下载
button_copy_link = 复制链接
button_dark_theme = 深色主题
button_dismiss = 关闭
button_earlier = 往前
button_explore = 试试这些设置
button_fetch_data = 获取数据
button_follow = 跟随运行
button_forget_runs = 清除所有运行
button_forget_weights = 按种子初始化权重
button_full_cifar10 = 完整 CIFAR-10
button_larger = 增大
button_larger_of = 增大 { $name }
button_later = 往后
button_light_theme = 浅色主题
button_next_lesson = 下一课
button_next_moment = 下一刻
button_open_checkpoint = 打开 checkpoint
button_open_data = 打开数据
button_open_folder = 打开文件夹
button_open_lesson = 打开课程
button_open_report = 打开报告
button_open_weights = 打开权重
button_pause = 暂停
button_pick_folder = 打开文件夹…
button_retry = 重试
button_run_again = 再运行一次
button_run_tuned = 按此运行
button_save_chart = { $verb ->
        [download] 下载图表
       *[save] 保存图表
    }
button_save_checkpoint = 保存 checkpoint
button_save_csv = { $verb ->
        [download] 下载 CSV
       *[save] 保存 CSV
    }
button_save_report = { $verb ->
        [download] 下载报告
       *[save] 保存报告
    }
button_save_script = { $verb ->
        [download] 下载脚本
       *[save] 保存脚本
    }
button_save_study = { $verb ->
        [download] 下载实验
       *[save] 保存实验
    }
button_save_timeline = { $verb ->
        [download] 下载时间线
       *[save] 保存时间线
    }
button_save_trace = { $verb ->
        [download] 下载 trace
       *[save] 保存 trace
    }
button_save_weights = 保存权重
button_show_all = 显示全部
button_smaller = 减小
button_smaller_of = 减小 { $name }
button_start = 开始
button_stop = 停止
button_sweep = 开始扫参
button_table = 表格
button_time_kernels = 为 kernel 计时
button_try = 试试 { $change }
button_try_change = 试试这项改动
button_try_changes = 试试这些改动
button_tune = 调优
button_undo_forget = 撤销清除
button_use_sample = 使用示例
button_zoom_in = 放大
button_zoom_out = 缩小

card_advice = 建议
card_checkpoint = Checkpoint
card_costs = 形状与开销（batch 大小为 { $batch_size }）
card_differences = 差异
card_images_by_class = 各类别的图片
card_in_pytorch = PyTorch 中的写法
card_kernel_times = GPU 时间花在哪里
card_layers = 网络层
card_likeness = 与 PyTorch 的不同之处
card_loading = 加载一个 batch
card_measured_runs = 实测运行
card_measurements = 测量结果
card_memory = 内存与 kernel 启动
card_other_data = 其他数据
card_own_picture = 你自己的图片
card_past_runs = 历史运行
card_predict = 先预测，再验证
card_recent_batch = 最近的一个 batch
card_run_in_pytorch = { $run }：PyTorch 写法
card_run_on_show = 当前显示的运行
card_runs_of_file = { $name } 中的运行
card_settings_in_pytorch = 当前设置的 PyTorch 写法
card_skipped = 已跳过 { COUNT($files) } 个文件
card_timeline = 谁在何时做什么
card_weights = 权重
card_what_if = 假设推演

caveat_browser = 在浏览器中无效。
caveat_cache_gpu = cache=gpu 时不生效。
caveat_layers = 改动从下次运行起生效。
caveat_next_run = 从下次运行起生效。
caveat_no_f16 = 此设备不支持 f16，选用后将无法运行。
caveat_no_workers = 没有 worker 时不生效。
caveat_other_length = 设置了 { $other } 时不生效。

cell_no_worker = 无

chart_confusion = 混淆矩阵
chart_cpu_load = 已用核数及各 worker 的忙碌率
chart_layer_times = 各层的 GPU 耗时
chart_likeliest = 最可能的类别
chart_loss = 训练 loss
chart_sequence = worker、训练器和 { $device } 的时序
chart_stages = 加载各阶段的平均耗时
chart_steps = 每步耗时
chart_steps_keys = 左右方向键选择一步，加号和减号缩放，Esc 回到最新。
chart_timeline = 时间线
chart_timeline_keys = 左右方向键平移，加号和减号缩放，Esc 回到最新。
chart_what_if = 不同 worker 数的预测吞吐量

column_bandwidth = GB/s
column_bar = 项目
column_busy = 忙碌（ms）
column_class = 类别
column_cores = 核数
column_device_began = 设备开始（s）
column_device_ended = 设备结束（s）
column_epoch = Epoch
column_event = 事件
column_forward = 单张前向
column_gflops = GFLOP/s
column_idle = 空闲（ms）
column_images_per_s = 张/秒
column_kernel_name = Kernel
column_layer = 层
column_line = 曲线
column_load_began = 加载开始（s）
column_loader_wait = 加载等待（ms）
column_ms = ms
column_of_peak = 占峰值
column_output = 输出
column_share = 占比
column_starved = 等数据（ms）
column_step = 步
column_taken = 取走（s）
column_test = 测试
column_time_in_steps = 时间（步）
column_trainer = 训练器
column_training = 训练
column_true_class = 真实类别
column_value = 数值
column_verdict = 结论
column_what = 项目
column_worker = Worker

compare_note = 数字对应每次运行结束时的设置。变化以第一列为基准。
compare_of_first_trainer = { $title }（训练器 0）
compare_points = { $points } 个百分点
compare_stored = 本机保存最近 { $most } 次运行。勾选要对比的运行。

confusion_abridged = 这是最容易混淆的 { $classes } 个类别。
confusion_note = { $data }，训练 { COUNT($steps) } 步后准确率为 { $accuracy }%。行是真实类别，列是预测类别。

data_class_counts = 训练 { COUNT($train) } 张，测试 { COUNT($test) } 张
data_credit = 出自 Alex Krizhevsky，“Learning Multiple Layers of Features from Tiny Images”，2009。
data_download_offer = 完整的 CIFAR-10 为 144 MB，优先从本站镜像下载，否则从 Hugging Face 下载。
data_download_stored = 完整的 CIFAR-10 已存在本机，占用 { $size }。
data_drop_help = 把文件或文件夹拖到任意位置：CIFAR batch、parquet，或按类别分文件夹存放的 PNG 和 JPEG 图片（也可打包为 zip 或 tar）。不会上传任何内容。
data_first_classes = 这里只显示前 { COUNT($classes) } 个。
data_likeliest = { $name } 最可能的类别是 { $class }。
data_line = { $skipped ->
        [0] { $name }：{ COUNT($images) } 张训练图片
       *[other] { $name }：{ COUNT($images) } 张训练图片，跳过 { COUNT($skipped) } 个文件
    }
data_more_skipped = 还有 { COUNT($files) } 个。`loaderlab data` 可列出全部。
data_not_open = 数据会在运行开始时打开。
data_picture_help = 把 PNG 或 JPEG 拖到任意位置。网络看到的是图片中央，缩放到 32 × 32。
data_right = 正确：附网络的置信度
data_wrong = 错误：先是预测，后是真实类别

equipment_cores = { $cores } 核
equipment_cpu = 设备：{ $name }
equipment_data = { $name }，{ COUNT($images) } 张训练图片
equipment_gpu = GPU：{ $name }
equipment_model = 模型：{ $model }
equipment_weights = 初始权重：{ $name }

files_checkpoint = 完整的运行状态，包括优化器。打开后会立即接着训练。“继续训练”则按当前设置往下训练。
files_exports = 每一步的 CSV、供 Perfetto 查看的 trace，或 SVG 格式的图表。
files_exports_abridged = 最近 { COUNT($steps) } 步的 CSV、供 Perfetto 查看的 trace，或 SVG 格式的图表。
files_initial_weights = 运行从 { $name } 的权重开始。
files_runs = 绘图、保存和识别都基于选中的运行。这里保留你最近训练的 { $most } 次和最近打开的 { $most } 次运行。
files_saved_state = 保存的是第 { COUNT($steps) } 步之后的状态。
files_weights = safetensors 格式的 state_dict，可与 PyTorch 互通。

headline_before_a_run = 你的 { $device } 是在干活，还是在等数据？
headline_effect_of_change = 改为 { $change } 后，利用率从 { $busy_before } 变为 { $busy }，每秒图片数从 { $speed_before } 变为 { $speed }。
headline_measuring = 正在测量最初几步…
headline_measuring_change = 正在按 { $change } 测量…
headline_no_steps = 运行在第一步之前就结束了。
headline_not_timed = 这些步没有计时。
headline_not_timed_detail = 训练这些步时标签页在后台或机器在休眠，计入会使数字失真。
headline_nothing_left = 此 checkpoint 的运行已经完成。
headline_nothing_left_detail = 要接着训练，请调大 { $setting }，再到“文件”页点击“继续训练”。
headline_press_start = 点击“开始”，在这里训练一个真实的 CNN，然后调整加载器，观察柱状图的变化。

ink_busy = { $device } 忙碌
ink_device_wait = 等待 { $device }
ink_idle = 空闲
ink_loader_wait = 加载等待
ink_starved = 等数据
ink_trainer = 上传与提交

journey_from_worker = 第 { $step } 步。worker { $worker } 用 { $load } 加载了这个 batch，就绪后排队 { $ready }。
journey_inline = 第 { $step } 步。训练器自己用 { $load } 加载了这个 batch。
journey_to_device = 训练器等了它 { $wait }。{ $device } 等数据 { $starved }，随后计算 { $busy }。

kernel_times_help = GPU 一直在忙，也未必用得好。这里会在两次运行之间，为一步中的每个 kernel 计时。
kernel_times_total = { $clock ->
        [host] batch 大小为 { $batch_size } 时，{ $model } 每步耗时 { $time }（无时间戳，为估算值）。
       *[timestamps] batch 大小为 { $batch_size } 时，{ $model } 每步耗时 { $time }。
    }算力达到 { $achieved } GFLOP/s，是此适配器实测峰值 { $peak } 的 { $share }。

key_busy = { $device } 在计算。整根柱子都是它才最理想。
key_busy_name = 忙碌
key_idle = 启动和同步的开销。
key_idle_name = 空闲
key_loader_wait = 训练循环在等下一个 batch，此时 { $device } 可能仍在计算。
key_starved = batch 迟迟未到，{ $device } 无事可做。
key_starved_name = 等数据
key_title = 每个训练步会画出一根柱子：

label_also_over = 另一组取值
label_also_vary = 同时遍历
label_classes = 类别
label_copied = 已复制
label_cpu_load = CPU 负载
label_cpu_load_from_spans = CPU 负载（推算）
label_device_utilization = { $device } 利用率
label_dispatches = 每步 dispatch 数
label_drop_here = 拖入 trace、数据集、作业或已保存的文件即可打开，拖入单张图片即可识别
label_gpu_memory = 显存
label_layer_list = 层列表
label_lesson = 课程
label_lessons = 课程
label_loader_wait = 加载等待
label_loss = Loss
label_loss_scale = Loss 缩放系数
label_mode = 模式
label_on_device = { $device } 上
label_open_whole_page = 在 loaderlab 中打开
label_over = 取值
label_parameters = 参数量
label_playground = 实验台
label_prefetch_limit = 预取上限
label_prefetched = 预取的 batch
label_progress = 进度
label_saved_by_f16 = f16 节省
label_settings = 设置
label_simulated = 模拟
label_skipped = 因溢出跳过
label_submits = 每步提交数
label_tagline = 我的 GPU 为什么闲着？
label_test_accuracy = 测试准确率
label_test_images = 测试图片
label_the_run = 本次运行
label_throughput = 吞吐量
label_trainer_choice = 图中的训练器
label_training_images = 训练图片
label_utilization = 利用率
label_vary = 遍历
label_work = 每步计算量

lane_loading = 加载中
lane_ready = 就绪
lane_trainer = 训练器
lane_worker = worker { $worker }
lane_worker_name = Worker { $worker }

layers_help = 每行一层：conv:OUT[:KERNEL[:STRIDE[:PAD]]]、whiten、relu、gelu、maxpool:K、avgpool:K、batchnorm、dropout:P、scale:F、flatten、linear:OUT、residual(LIST)。

lesson_calibrating = 正在测量本机性能，以便调整课程规模…
lesson_numbered = { $number }. { $title }
lesson_done = { $number }. { $title }（已完成）
lesson_press_start = 点击“开始”。课程会先测量本机性能，再训练一个真实的 CNN。

line_device_alone = 仅 { $device }
line_loader_alone = 仅加载器
line_measured = 实测
line_predicted = 预测
line_trainer = 训练器 { $trainer }

mark_epoch = epoch { $epoch }
mark_missing_batches = 虚线之后缺少后续 batch
mark_simulated = 含模拟开销
mark_whole_run = 全部

moment_asks = 训练器请求下一个 batch，只能先等着。
moment_loaded = worker { $worker } 加载完 batch { $batch }，它在内存中排队等候。
moment_numbered = { $number }/{ $of }：{ $sentence }
moment_submitted = 训练器把 batch { $batch } 的训练步加入 { $device } 队列。{ $then ->
        [goes_on] 它不等结果，继续往下执行。
        [last] 它等待最后的结果。
        [drains] 该暂停了，所以它等待所有训练步完成。
        [item] 它等待 loss，就像 loss.item() 那样。
       *[full] 现在已有 { $steps } 步未完成，它只能等待。
    }
moment_takes = 训练器从 worker { $worker } 取走 batch { $batch }。
moment_trained = { $device } 训练完 batch { $batch }，传回 loss。{ $then ->
        [last] 这是这里的最后一步。
        [queued] 下一步已在队列中。
        [starves] 没有 batch 可算，它只能等数据。
       *[idles] 在训练器交来下一步之前，它一直空闲。
    }
moment_trainer_loads = 训练器自己加载 batch { $batch }，期间做不了别的事。
moment_worker_loads = worker { $worker } 开始加载 batch { $batch }。

overview_accuracies = 测试准确率：{ $list }。
overview_accuracy_at = 第 { $step } 步 { $accuracy }%
overview_ceiling_without_loader = 预测上限：不计加载时 { $device } 为 { $alone } 张/秒；加载器无事可做，没有上限。
overview_ceilings = 预测上限：不计加载时 { $device } 为 { $alone } 张/秒；不计 { $device } 时此加载器为 { $loader } 张/秒。
overview_cores_of = { $used } / { $cores }
overview_cpu_from_process = worker 有任务时即算忙碌。已用核数按本进程的 CPU 时间计算。
overview_cpu_from_spans = worker 有任务时即算忙碌。浏览器不提供 CPU 时间，已用核数由计时区间推算，不含软件适配器的占用。
overview_empty = 运行开始后，这里会说明瓶颈在哪、该改什么，以及能提升多少。
overview_load_total = 共 { $load }，而训练它需要 { $train }。
overview_preview = 第 { COUNT($step) } 步的前几张图片，即网络实际收到的样子。
overview_withheld = 本次运行不作预测，原因见“建议”。
overview_unmeasured = 尚未测量。

page_cannot_save = 无法保存 { $name }：{ $cause }
page_file_too_large = 超过 1 GB，网页无法容纳
page_folder_unreadable = { $path }：无法读取（{ $cause }）。请试试“打开文件夹”
page_lesson_status = 网站返回 { $status }。请把文件放在网站的 index.html 旁边。
page_lesson_too_large = 超过 1 MiB，作为课程文件太大了。
page_no_clipboard = 本页无法使用剪贴板。链接是 { $address }

progress_doing = { $doing }…
progress_failed = 运行 { COUNT($steps) } 步后失败。
progress_finished = 已完成 { COUNT($steps) } 步。
progress_opening = 正在打开数据…
progress_paused = 已在 { COUNT($steps) } 步后暂停。点击“开始”继续。
progress_finding_hardware = 正在查找 GPU…
progress_ready = 就绪。
progress_showing = 正在显示 { $name }。
progress_steps = { COUNT($steps) } 步，epoch { $epoch }
progress_steps_of = { COUNT($steps) } / { COUNT($planned) } 步，epoch { $epoch }
progress_stopped = 已在 { COUNT($steps) } 步后停止。
progress_study_run = 运行 { $number }：{ $label }
progress_timing_kernels = 正在为各 kernel 计时…
progress_working = 处理中…

pytorch_data_path = 脚本会在 { $path } 查找数据。如果数据在别处，请修改开头的 DATA。
pytorch_gil = GIL 使同一时刻只有一个 Python 线程能计算，所以 PyTorch 需要多进程。这里没有这种锁。
pytorch_marked = 标出的行由 { $name } 决定。
pytorch_no_line = { $name } 在这里没有对应的行。
pytorch_non_blocking = non_blocking=True 让来自锁页内存的拷贝与计算重叠。这里的上传总是进入队列，从不等待 GPU。
pytorch_pin_memory = pin_memory=True 把 batch 放在 GPU 能直接读取的内存中。WebGPU 没有这个开关，它总是自行中转拷贝。
pytorch_script = 一个完整的程序，用相同的加载器训练相同的网络，并输出自己的加载等待时间。
pytorch_unmarked = 修改一项设置，对应的行就会标出。
pytorch_workers = PyTorch 的 worker 是进程，启动慢，还可能各自复制一份数据集。这里的 worker 是线程或 Web Worker，只拿到自己那个 batch 的记录。

question_foreign_data = 此链接的数据来自另一个网站 { $site }，该网站会看到你的网络地址。要获取 { $url } 吗？
question_full_cifar10 = 此链接使用完整的 CIFAR-10。如果本站没有镜像，需要从 { $site } 下载 144 MB。要下载吗？

row_adapter = 适配器
row_cores_used = 已用 CPU 核数
row_data_set = 数据集
row_simulated = { $name }（模拟）

run_of_several = 运行 { $number }/{ $runs }：{ $label }

sequence_caption = 时间从左向右，数字是 batch 编号。点击“下一刻”逐步查看。
sequence_terms = 这是示意图，并非实测：加载一个 batch 的耗时是训练它的 { $load } 倍。所用设置：{ $settings }。
sequence_terms_fewer_workers = 这是示意图，并非实测：加载一个 batch 的耗时是训练它的 { $load } 倍。所用设置：{ $settings }。图中只有 { $workers } 个 worker。

sweep_spread = ± 后面是波动范围，即一次运行的各段以及复测结果偏离该数字的幅度。
sweep_of_epochs = 每种组合运行一次，每次 { COUNT($epochs) } 个 epoch。
sweep_of_seconds = 每种组合运行一次，每次约 { $seconds } 秒，不足以下结论时会延长。可通过设置或遍历 steps、seconds 或 epochs 来更改。
sweep_of_steps = 每种组合运行一次，每次 { COUNT($steps) } 步。
sweep_simulated = 这些运行含模拟开销。

tab_compare = 对比
tab_data = 数据
tab_files = 文件
tab_model = 模型
tab_overview = 概览
tab_pytorch = PyTorch
tab_step = 单步原理
tab_sweep = 扫参
tab_timeline = 时间线

table_confusion = 测试图片的分布：行是真实类别，列是预测类别
table_differences = 各次运行的差异
table_kernels = Kernel 列表
table_lesson_runs = 本课的各次运行
table_steps = 图中最近的几步
table_study = 实验的各次运行
table_timeline = 时间线中最前面的 batch

timeline_empty = 运行开始后，这里会在同一时间轴上显示各 worker、训练器和 { $device }。
timeline_hint = 在这里或上方选择一步，即可追踪它的 batch。拖动可平移，Ctrl + 滚轮可缩放。
timeline_window = 从 { $from } 秒到 { $to } 秒。

ink_slowest = 最慢的一步
tip_bar = 第 { COUNT($first) } 到 { COUNT($last) } 步的平均值
tip_slowest = 最慢：第 { COUNT($number) } 步
tip_zoom = 查看其中各步
tip_click = 点击
tip_loss = loss
tip_not_counted = 未计入
tip_overflow = 溢出
tip_predicted = 预测为 { $class }
tip_skipped = 已跳过
tip_step = 第 { COUNT($number) } 步，epoch { $epoch }
tip_step_alone = 第 { COUNT($number) } 步
tip_step_estimated = 第 { COUNT($number) } 步，epoch { $epoch }，估算值
tip_truly = 实为 { $class }

tune_help = 在与最佳吞吐量相差不超过 5% 的前提下，找出最少的 worker 数和预取量。
tune_stale = 此结果已过时：测量之后 { $settings } 有改动。请重新调优。

unit_cores = 核
unit_cross_entropy = 交叉熵
unit_images_per_s = 张/秒
unit_ms_a_step = ms/步

view_digest = 像素和标签的摘要：{ $digest }

window_failed = 窗口出错，原因见上方。`loaderlab train` 可在终端运行同样的实验。
window_no_dialog = 未能打开文件对话框。在 Linux 上，请安装 xdg-desktop-portal 或 zenity 后重试。
window_no_display = 没有可用于打开窗口的显示环境。`loaderlab train` 可在终端运行同样的实验。
window_not_opened = 无法打开窗口（{ $cause }）。`loaderlab train` 可在终端运行同样的实验。

## "Benchmark this GPU", and the speedrun

card_benchmark = 这块 GPU 的能力
card_benchmark_text = 文本形式
button_benchmark = 测试这块 GPU
button_copy_text = 复制文本
benchmark_help = 为各类 kernel 计时，针对这块 GPU 调优，并说明一步离上限有多远。
page_cannot_copy = 本页面无法使用剪贴板。请选中文本后自行复制。
card_speedrun = 速通
speedrun_about = Keller Jordan 的 airbench94 把图片留在 GPU 上，用十个 epoch 让 CIFAR-10 达到约 94%。
speedrun_on_sample = 样本太小，达不到这个结果：需要全部 50,000 张图片。
speedrun_no_accuracy_yet = 每个 epoch 结束后会测量测试准确率。
button_speedrun_data = 使用全部 50,000 张图片
button_estimate = 估计用时
chart_accuracy = 准确率随时间的变化
axis_training_seconds = 训练秒数
line_recipe_target = 论文中的 94%
ink_host_work = 循环自身的代码
ink_pause = 暂停
label_evaluation = 评估
overview_evaluation_share = 评估占总耗时的 { $share }。它不属于任何一步，所以图表和其他数字都不包含它。
moment_host_work = 循环运行自身的代码，比如计算指标。在此期间它不会提交新的一步。
moment_pause = 循环停下来，就像保存检查点时那样。worker 继续加载，直到队列排满。
sequence_terms_host_work = 循环自身的代码耗时相当于 { $steps } 步。
sequence_terms_pause = 一次暂停耗时相当于 { $steps } 步，这里每 { $every } 步暂停一次。
button_diagnose_own_job = 诊断你自己的任务
