### The help of each setting in src/config/table.rs.

help_of_data = 数据集：一个路径，网页版则为 URL。留空则使用内置的 CIFAR-10 示例。
help_of_labels = 类别的来源：auto、folders、subfolders、names（文件名），或要使用的表或列。
help_of_train_limit = 只使用前 N 张训练图片。
help_of_balanced = 配合 train_limit，从每类取同样多的图片，而不是取最前面的。
help_of_encoding = 运行前把图片重新编码一次，使每次读取都有该格式真实的解码开销。
help_of_stored_size = 配合 png 或 jpeg，按此像素宽度存储图片：每次读取都要解码和缩放。
help_of_augment = 对每张训练图片做的随机增强。
help_of_augment_on = 设为 gpu 时，上传原始字节，再在着色器中做增强和归一化。
help_of_cache = 只读取和解码一次，之后把图片留在内存（TensorDataset）或 GPU 上。

help_of_batch_size = 每个训练步的图片数。
help_of_shuffle = 每个 epoch 重新随机打乱图片，而不按文件顺序读取。
help_of_drop_last = epoch 的最后一个 batch 不满时将其丢弃。
help_of_num_workers = 在后台加载 batch 的 worker 数。为 0 时由训练器自己加载。
help_of_prefetch_factor = 每个 worker 可预取的 batch 数。
help_of_persistent_workers = 在 epoch 之间保留 worker。PyTorch 默认为 false。
help_of_in_order = 按 sampler 的顺序交付 batch，即使慢的会挡住后面的。
help_of_timeout = 等待 worker 交付一个 batch 的最长秒数；0 表示不限。

help_of_read_latency_ms = 模拟慢速存储：每张图片的等待时间，每个 batch 合并为一次 sleep。
help_of_cpu_work_ms = 模拟数据变换：每张图片做一段运算，在空闲的核上耗时这么久。
help_of_slow_every = 模拟慢 batch：epoch 中每 N 个 batch 有一个是慢的；0 表示没有。
help_of_slow_factor = 慢 batch 的 read_latency_ms 和 cpu_work_ms 是平时的多少倍。
help_of_worker_start_ms = 模拟启动开销：每个新 worker 额外花费的时间。
help_of_gpu_step_ms = 模拟 GPU：配合 dry_run，每步耗时这么久，与主机并行；0 表示关闭。

help_of_model = 预设名或层列表。auto 即 classic，在软件适配器或浏览器的 CPU 上则为 tiny。
help_of_device = 在哪里训练。auto 表示有 GPU 就用 GPU。
help_of_adapter = 有多个 GPU 时，要用的那个的部分名称。浏览器会自行选择。
help_of_optimizer = 更新权重的规则。
help_of_lr = 学习率；使用学习率调度时为其峰值。
help_of_momentum = SGD 的动量。
help_of_weight_decay = 加到每个梯度上的 L2 惩罚。
help_of_schedule = 学习率如何随运行的步数、秒数或 epoch 变化。
help_of_epochs = 遍历训练图片的轮数。
help_of_steps = 恰好运行这么多步，不论需要多少个 epoch。
help_of_seconds = 运行大约这么多秒，而不按 epoch 数；0 表示关闭。
help_of_min_seconds = 超出 steps 继续运行，或多跑几个完整的 epoch，直到满这么多秒。未指定长度时为 10。
help_of_seed = 固定初始权重、图片顺序和数据增强。
help_of_evaluate = 在每个 epoch 后（超过 20 个 epoch 后每秒至多一次）及结束时测量测试准确率。不计入任何一步的耗时。
help_of_steps_in_flight = GPU 上最多可排队的步数。为 1 时每步都等待 loss，如同 loss.item()。
help_of_fuse = 像 JIT 那样，一次提交规划好的整步。否则每个算子单独提交。
help_of_precision = f16 即混合精度，使用 f32 主权重和动态 loss 缩放。
help_of_trainers = 同时训练的独立模型数，各有自己的种子和加载器。
help_of_threads = 原生 CPU 设备的计算线程数（torch.set_num_threads）。
help_of_kernels = 矩阵乘法的分块方式。tuned 会在这块 GPU 上为各候选方案计时，auto 沿用其结果。naive 最便于阅读。
help_of_timing = 设为 host 时，不用时间戳查询而估算 GPU 时间，如同在不支持它的适配器上。
help_of_dry_run = 空跑：只加载 batch 而不训练，单独为加载器计时。
help_of_recipe = 为其他设置提供一组默认值。speedrun 用十个 epoch 把完整的 CIFAR-10 训练到约 94%。
help_of_nesterov = 使用 sgd 时，采用 Nesterov 动量。
help_of_bias_lr_scale = 批归一化偏置的学习率乘以这个倍数，weight_decay 则除以同一倍数。
help_of_label_smoothing = 每个标签中平均分给所有类别的比例。
help_of_lookahead = 每五步把权重拉回其滑动平均，越接近运行结束力度越大。
help_of_dirac_init = 把每个卷积的前几个滤波器初始化为恒等映射（nn.init.dirac_）。
help_of_tta = 测试时增强：最后一次评估对每张图片的六个翻转、平移视图取平均。
