### Models, weights, and the devices that train them.

## Layer lists

model_too_many_layers = a model can have at most { $most } { $most ->
        [one] layer
       *[other] layers
    }
model_unopened_bracket = the layer list has a `)` with no `(`
model_unclosed_bracket = the layer list has a `(` with no `)`
model_wrong_ending = the model ends with { $shape } values, but needs a flat list of { $classes }, one per class. End it with `{ $ending }`
model_nothing_to_train = the model has nothing to train. End it with `linear`
batch_norm_one_image = { $layer } cannot train on a batch of one image, as it needs two values per channel. Use a batch_size of 2 or more, with drop_last if the last batch would hold one image

## What is wrong with one layer

# Says which layer. $cause is one of the other messages of this group.
layer_error = layer { $number }, `{ $layer }`: { $cause }
layer_unknown = { $found ->
        [nothing] it is empty.
       *[word] there is no such layer.
    } A model is a preset ({ $presets }) or a comma list of conv:OUT[:KERNEL[:STRIDE[:PAD]]], whiten, relu, gelu, maxpool:K, avgpool:K, batchnorm[:MOMENTUM[:fixed]], dropout:P, scale:F, flatten, linear:OUT and residual(LIST)
layer_nested_too_deep = residuals nest at most { $most } deep
layer_bad_probability = P must be at least 0 and less than 1
layer_bad_number = { $name } must be a whole number from { $least } to { $most }
layer_form_conv = write it as conv:OUT[:KERNEL[:STRIDE[:PAD]]], such as conv:16 or conv:16:5:2
layer_form_linear = write it as linear:OUT, or as linear for one output per class
layer_form_pool = write it as { $name }:K, such as { $name }:2
layer_form_dropout = write it as dropout:P, such as dropout:0.5
layer_form_scale = write it as scale:F, with F from 0.001 to 1000
layer_form_batch_norm = write it as batchnorm[:MOMENTUM[:fixed]], with MOMENTUM from 0 to 1
layer_whiten_comes_first = it is worked out from the images themselves, so it must be the first layer
layer_form_residual = write it as residual(LIST), such as residual(conv:16,relu)
layer_form_bare = write it as { $name }, with no number
layer_residual_flattens = its layers cannot flatten, as their result is added to an image
layer_residual_reshapes = its layers turn { $input } into { $output }, but must keep the shape to be added to their input
layer_needs_image = it needs an image, so it must come before `flatten`
layer_window_too_large = its { $window }×{ $window } window does not fit the { $side }×{ $side } image here
layer_too_many_values = it gives { $shape } values per image; the most is { $most }
layer_needs_flatten = it is given a { $shape } image. Put `flatten` before it
layer_needs_size = only the last `linear` may have no size. Give the one before it a size
layer_too_many_parameters = it brings the model to { $parameters } parameters; the most is { $most }. Make it smaller, or pool before it

## Files of weights

weights_duplicate = the weights hold `{ $name }` twice
weights_wrong_shape = `{ $name }` has shape { $found }, but this model needs { $needed }. Use the model and the number of classes that these weights were trained with
weights_wrong_type = `{ $name }` holds { $dtype }; weights must be F32, F16, BF16 or F64
weights_not_finite = `{ $name }` holds NaN or infinity, as after a run that diverged
weights_negative_variance = `{ $name }` holds a negative variance
weights_from_torch_save = this looks like a file from torch.save, but weights must be safetensors. Write them with safetensors.torch.save_file(model.state_dict(), "model.safetensors")
weights_unreadable = this is not a safetensors file, or it is cut off ({ $cause })
# These four follow one another in one error.
weights_of_another_model = the weights belong to another model.
weights_missing = { $more ->
        [0] Missing: { $names }.
       *[other] Missing: { $names } and { $more } more.
    }
weights_unexpected = { $more ->
        [0] Not in this model: { $names }.
       *[other] Not in this model: { $names } and { $more } more.
    }
weights_set_model = Set `model` to the one that they were trained with; layers are named conv1, bn1, fc1 and so on, in order

## Either device

device_no_batch = a step was submitted with no batch
device_no_step_in_flight = no step is in flight

## The CPU

cpu_no_f16 = precision=f16 needs a GPU with f16; on the CPU, use precision=f32
cpu_no_gpu_augment = augment_on=gpu needs a GPU; on the CPU, use augment_on=loader
cpu_no_gpu_cache = cache=gpu needs a GPU; on the CPU, use cache=memory
cpu_needs_normalised = the CPU device takes only images that the loader has normalised
cpu_threads_refused = cannot start { $count } { $count ->
        [one] thread
       *[other] threads
    } ({ $cause }); lower `threads`
cpu_model_too_large = this model needs { $need_mib } MiB at batch_size={ $batch_size }, and the CPU device may use { $budget_mib } MiB. { $fitting ->
        [0] No batch size fits, so use a smaller model
       *[other] batch_size={ $fitting } would fit
    }

## Opening a GPU

gpu_none_found = No GPU with Vulkan, Metal or DirectX 12 was found. Install your card's driver; on Linux, the package mesa-vulkan-drivers also brings a software GPU.
gpu_no_such_adapter = no adapter's name contains `{ $wanted }`. Choose from: { $names }
gpu_open_failed = The GPU could not be opened ({ $cause }). Updating its driver may help.
gpu_watcher_failed = could not start the thread that waits for the GPU: { $cause }
gpu_bad_memory_variable = { $variable } is `{ $text }`, but must be a size in GiB up to 1024, such as 16
webgpu_insecure_origin = Browsers offer WebGPU only on a secure origin. Open this page over https://, or from localhost.
webgpu_missing = This browser has no WebGPU. Use a current Chrome, Edge, Safari or Firefox; in Firefox on Linux, set dom.webgpu.enabled in about:config.
webgpu_no_adapter = This browser's WebGPU offers no adapter. Turn on hardware acceleration in its settings; on Linux, enable chrome://flags/#enable-unsafe-webgpu, or gfx.webgpu.ignore-blocklist in Firefox.

## What a GPU cannot train

gpu_no_f16 = precision=f16 needs an adapter with the shader-f16 feature, which { $adapter } lacks. Use precision=f32
gpu_naive_no_f16 = kernels=naive computes in f32 only. Use precision=f32, or kernels=auto
gpu_binding_too_large = { $layer } needs { $need } in one piece, and a GPU binding holds { $limit }, whatever the batch size. Give it fewer channels, or pool before it
gpu_too_many_classes = the data has { $classes } { $classes ->
        [one] class
       *[other] classes
    }, and the GPU's loss takes up to { $most }. Use device=cpu
# Either of these two is followed by one of the three after them.
gpu_model_too_large = this model at batch_size={ $batch_size } needs { $need } of GPU memory, and the adapter is assumed to have { $limit } (set { $variable } if it has more).
gpu_model_too_large_on_page = this model at batch_size={ $batch_size } needs { $need } of GPU memory, and the adapter is assumed to have { $limit }.
gpu_batch_that_fits = batch_size={ $fitting } would fit
gpu_no_batch_fits = No batch size fits: make the model smaller
gpu_no_batch_fits_beside_data = No batch size fits: use cache=memory, a train_limit or a smaller model

## A GPU that fails during a run

gpu_lost = the GPU was lost, as happens when its driver resets or the machine sleeps
gpu_lost_with_detail = the GPU was lost ({ $detail }), as happens when its driver resets or the machine sleeps
gpu_out_of_memory = the GPU ran out of memory. Lower batch_size, use a smaller model, or close other programs that use it
gpu_refused_command = the GPU refused a command; device=cpu avoids it. { $description }
gpu_step_not_run = the GPU did not run step { $step }
gpu_too_many_in_flight = { $steps ->
        [one] { $steps } step is in flight already
       *[other] { $steps } steps are in flight already
    }
gpu_wrong_batch_size = a batch of { $samples } reached a device built for 1 to { $most }
gpu_wrong_feed = the batch's images are not of the kind that the device was built for
gpu_evaluation_needs_normalised = evaluation takes only images that the loader has normalised

## `loaderlab kernels`

kernels_about = List the GPU kernels of a step, or print one's WGSL as it is compiled
kernels_name_help = A kernel from the list, such as conv1.forward
kernels_need_gpu = Only a GPU runs kernels. Leave out device=cpu and dry_run.
kernels_unknown = These settings have no kernel `{ $name }`. Leave the name out to list those that they have.
kernels_column_name = Kernel
kernels_column_shader = Shader
kernels_column_workgroups = Workgroups
kernels_column_mflop = MFLOP

## Tuning and "Benchmark this GPU"

gpu_lacks_family = This adapter lacks the feature that kernels={ $kernels } needs, at this precision. Use kernels=auto
working_tuning = Tuning the kernels for this GPU
working_benchmark_matmul = Preparing kernels={ $kernels }
working_benchmark_round = Timing the kernels and a step
label_tuned_matmuls = Tuned matmuls
help_bench = Benchmark this GPU: each family of kernels, bandwidth, and a step's share of the limit
help_bench_report = Write the figures as JSON
benchmark_needs_a_gpu = The benchmark needs a GPU. Leave out device=cpu and dry_run.
benchmark_heading = loaderlab { $release } on { $adapter }
benchmark_software = This is a software adapter: the CPU does its work.
benchmark_matmul = Multiplying two { $side } × { $side } matrices
benchmark_not_offered = not offered
benchmark_peaks = The best that any kernel reached in f32: { $gflops } GFLOP/s, and { $bandwidth } GB/s.
benchmark_step = A step of { $model } at batch { $batch_size } takes { $time }: { $share } of the speed that those allow.
kernels_refused = kernels={ $kernels } cannot be trusted on this GPU. { $fault } Use kernels=auto, and see which families work with the benchmark.
kernels_do_not_build = They could not be built: { $error }
kernels_are_wrong = Their result is wrong: the gradient of { $tensor } is off from the CPU's by { $error }.
benchmark_failed = failed
benchmark_no_family = No family of kernels works on this GPU. { $fault } Update its driver, or use device=cpu.
benchmark_other_step = The tuned kernels failed, so that step used kernels={ $kernels }. Train with those.
