## Layer lists

model_too_many_layers = 模型最多只能有 { $most } 层
model_unopened_bracket = 层列表中有一个 `)` 缺少对应的 `(`
model_unclosed_bracket = 层列表中有一个 `(` 缺少对应的 `)`
model_wrong_ending = 模型最终输出 { $shape } 个值，但需要长度为 { $classes } 的一维向量，每类一个值。请以 `{ $ending }` 结尾
model_nothing_to_train = 模型没有可训练的参数。请以 `linear` 结尾
batch_norm_one_image = { $layer } 每个通道至少需要两个值，无法用只有一张图片的 batch 训练。请将 batch_size 设为 2 或以上；若最后一个 batch 只剩一张图片，请开启 drop_last

## What is wrong with one layer

layer_error = 第 { $number } 层 `{ $layer }`：{ $cause }
layer_unknown = { $found ->
        [nothing] 内容为空。
       *[word] 没有这种层。
    }模型可以是预设（{ $presets }），也可以是用英文逗号分隔的层列表，可用的层有 conv:OUT[:KERNEL[:STRIDE[:PAD]]]、whiten、relu、gelu、maxpool:K、avgpool:K、batchnorm[:MOMENTUM[:fixed]]、dropout:P、scale:F、flatten、linear:OUT 和 residual(LIST)
layer_nested_too_deep = residual 最多嵌套 { $most } 层
layer_bad_probability = P 必须大于等于 0 且小于 1
layer_bad_number = { $name } 必须是 { $least } 到 { $most } 的整数
layer_form_conv = 请写成 conv:OUT[:KERNEL[:STRIDE[:PAD]]]，如 conv:16 或 conv:16:5:2
layer_form_linear = 请写成 linear:OUT，或只写 linear，表示每类一个输出
layer_form_pool = 请写成 { $name }:K，如 { $name }:2
layer_form_dropout = 请写成 dropout:P，如 dropout:0.5
layer_form_scale = 请写成 scale:F，F 在 0.001 到 1000 之间
layer_form_batch_norm = 请写成 batchnorm[:MOMENTUM[:fixed]]，MOMENTUM 在 0 到 1 之间
layer_whiten_comes_first = 它的权重由图片本身算出，所以必须是第一层
layer_form_residual = 请写成 residual(LIST)，如 residual(conv:16,relu)
layer_form_bare = 请写成 { $name }，不带数字
layer_residual_flattens = 其中的层不能展平，因为结果要与特征图相加
layer_residual_reshapes = 其中的层把 { $input } 变成了 { $output }，但形状必须不变才能与输入相加
layer_needs_image = 它的输入须是特征图，因此必须放在 `flatten` 之前
layer_window_too_large = { $window }×{ $window } 的窗口超出了此处 { $side }×{ $side } 的特征图
layer_too_many_values = 每张图片输出 { $shape } 个值，上限是 { $most }
layer_needs_flatten = 输入是 { $shape } 的特征图。请在它前面加上 `flatten`
layer_needs_size = 只有最后一个 `linear` 可以省略大小。请为前面的那个指定大小
layer_too_many_parameters = 它使模型参数量达到 { $parameters }，上限是 { $most }。请缩小该层，或在它前面做池化

## Files of weights

weights_duplicate = 权重中 `{ $name }` 出现了两次
weights_wrong_shape = `{ $name }` 的形状为 { $found }，但此模型需要 { $needed }。请使用训练这些权重时的模型和类别数
weights_wrong_type = `{ $name }` 的类型为 { $dtype }；权重必须是 F32、F16、BF16 或 F64
weights_not_finite = `{ $name }` 含有 NaN 或无穷大，可能是训练发散所致
weights_negative_variance = `{ $name }` 含有负的方差
weights_from_torch_save = 这像是 torch.save 保存的文件，但权重必须是 safetensors。请这样保存：safetensors.torch.save_file(model.state_dict(), "model.safetensors")
weights_unreadable = 不是 safetensors 文件，或文件不完整（{ $cause }）
weights_of_another_model = 这些权重属于另一个模型。
weights_missing = { $more ->
        [0] 缺少：{ $names }。
       *[other] 缺少：{ $names } 及另外 { $more } 个。
    }
weights_unexpected = { $more ->
        [0] 此模型中没有：{ $names }。
       *[other] 此模型中没有：{ $names } 及另外 { $more } 个。
    }
weights_set_model = 请将 `model` 设为训练这些权重时的模型；各层依次命名为 conv1、bn1、fc1 等

## Either device

device_no_batch = 提交的训练步没有 batch
device_no_step_in_flight = 没有正在执行的训练步

## The CPU

cpu_no_f16 = precision=f16 需要支持 f16 的 GPU；在 CPU 上请用 precision=f32
cpu_no_gpu_augment = augment_on=gpu 需要 GPU；在 CPU 上请用 augment_on=loader
cpu_no_gpu_cache = cache=gpu 需要 GPU；在 CPU 上请用 cache=memory
cpu_needs_normalised = CPU 设备只接受已由加载器归一化的图片
cpu_threads_refused = 无法启动 { $count } 个线程（{ $cause }）；请调小 `threads`
cpu_model_too_large = 此模型在 batch_size={ $batch_size } 时需要 { $need_mib } MiB，而 CPU 设备最多可用 { $budget_mib } MiB。{ $fitting ->
        [0] 任何 batch 大小都放不下，请换用更小的模型
       *[other] batch_size={ $fitting } 放得下
    }

## Opening a GPU

gpu_none_found = 未找到支持 Vulkan、Metal 或 DirectX 12 的 GPU。请安装显卡驱动；在 Linux 上，mesa-vulkan-drivers 软件包还附带一个软件 GPU。
gpu_no_such_adapter = 没有名称包含 `{ $wanted }` 的适配器。可选：{ $names }
gpu_open_failed = 无法打开 GPU（{ $cause }）。可尝试更新驱动。
gpu_watcher_failed = 无法启动等待 GPU 的线程：{ $cause }
gpu_bad_memory_variable = { $variable } 为 `{ $text }`，但必须是以 GiB 为单位、不超过 1024 的大小，如 16
webgpu_insecure_origin = 浏览器只在安全来源下提供 WebGPU。请通过 https:// 或 localhost 打开本页。
webgpu_missing = 此浏览器不支持 WebGPU。请使用新版 Chrome、Edge、Safari 或 Firefox；Linux 上的 Firefox 需在 about:config 中开启 dom.webgpu.enabled。
webgpu_no_adapter = 此浏览器的 WebGPU 没有可用的适配器。请在浏览器设置中开启硬件加速；在 Linux 上，请启用 chrome://flags/#enable-unsafe-webgpu，Firefox 则启用 gfx.webgpu.ignore-blocklist。

## What a GPU cannot train

gpu_no_f16 = precision=f16 需要适配器支持 shader-f16，而 { $adapter } 不支持。请用 precision=f32
gpu_naive_no_f16 = kernels=naive 只能用 f32 计算。请用 precision=f32 或 kernels=auto
gpu_binding_too_large = 无论 batch 多大，{ $layer } 都需要一整块 { $need } 的显存，而单个 GPU binding 最多 { $limit }。请减少其通道数，或在它前面做池化
gpu_too_many_classes = 数据有 { $classes } 个类别，而 GPU 上的 loss 最多支持 { $most } 个。请用 device=cpu
gpu_model_too_large = 此模型在 batch_size={ $batch_size } 时需要 { $need } 显存，而适配器的显存按 { $limit } 估计（如果不止这些，请设置 { $variable }）。
gpu_model_too_large_on_page = 此模型在 batch_size={ $batch_size } 时需要 { $need } 显存，而适配器的显存按 { $limit } 估计。
gpu_batch_that_fits = batch_size={ $fitting } 放得下
gpu_no_batch_fits = 任何 batch 大小都放不下：请缩小模型
gpu_no_batch_fits_beside_data = 任何 batch 大小都放不下：请用 cache=memory、设置 train_limit 或换用更小的模型

## A GPU that fails during a run

gpu_lost = GPU 连接丢失，常见于驱动重置或机器休眠
gpu_lost_with_detail = GPU 连接丢失（{ $detail }），常见于驱动重置或机器休眠
gpu_out_of_memory = 显存不足。请调小 batch_size、换用更小的模型，或关闭其他占用 GPU 的程序
gpu_refused_command = GPU 拒绝了一条命令；用 device=cpu 可避开。{ $description }
gpu_step_not_run = GPU 没有执行第 { $step } 步
gpu_too_many_in_flight = 已有 { $steps } 步正在执行
gpu_wrong_batch_size = 收到大小为 { $samples } 的 batch，而设备只支持 1 到 { $most }
gpu_wrong_feed = batch 中的图片类型与设备构建时的不符
gpu_evaluation_needs_normalised = 评估只接受已由加载器归一化的图片

## `loaderlab kernels`

kernels_about = 列出一步中的 GPU kernel，或输出某个 kernel 实际编译的 WGSL
kernels_name_help = 列表中的一个 kernel，如 conv1.forward
kernels_need_gpu = 只有 GPU 才运行 kernel。请去掉 device=cpu 和 dry_run。
kernels_unknown = 当前设置下没有 kernel `{ $name }`。省略名称可列出现有的 kernel。
kernels_column_name = Kernel
kernels_column_shader = 着色器
kernels_column_workgroups = 工作组
kernels_column_mflop = MFLOP

## Tuning and "Benchmark this GPU"

gpu_lacks_family = 在当前精度下，这个适配器缺少 kernels={ $kernels } 所需的特性。请用 kernels=auto
working_tuning = 正在为这块 GPU 调优 kernel
working_benchmark_matmul = 正在准备 kernels={ $kernels }
working_benchmark_round = 正在为各 kernel 和一步计时
label_tuned_matmuls = 已调优的矩阵乘法
help_bench = 测试这块 GPU：各类 kernel、带宽，以及一步达到上限的比例
help_bench_report = 把结果写成 JSON
benchmark_needs_a_gpu = 基准测试需要 GPU。请去掉 device=cpu 和 dry_run。
benchmark_heading = loaderlab { $release }，运行于 { $adapter }
benchmark_software = 这是软件适配器：计算由 CPU 完成。
benchmark_matmul = 两个 { $side } × { $side } 的矩阵相乘
benchmark_not_offered = 此适配器不支持
benchmark_peaks = 所有 f32 kernel 中的最好成绩：{ $gflops } GFLOP/s，{ $bandwidth } GB/s。
benchmark_step = { $model } 在 batch 为 { $batch_size } 时每步用时 { $time }，达到上述上限所允许速度的 { $share }。
kernels_refused = kernels={ $kernels } 在这块 GPU 上不可靠。{ $fault }请使用 kernels=auto，并用基准测试查看哪些内核族可用。
kernels_do_not_build = 这些内核无法构建：{ $error }
kernels_are_wrong = 它们的结果是错的：{ $tensor } 的梯度与 CPU 的相差 { $error }。
benchmark_failed = 失败
benchmark_no_family = 没有任何内核族能在这块 GPU 上正常工作。{ $fault }请更新驱动，或使用 device=cpu。
benchmark_other_step = 调优后的内核失败了，所以这一步用的是 kernels={ $kernels }。请用它来训练。
