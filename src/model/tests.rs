//! Layer lists, shapes and weight files.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::layers::Layer;
use super::*;
use crate::error::ErrorKind;

fn network(text: &str) -> Network {
    Network::new(text, 10).unwrap()
}

/// A file for `avgpool:32,flatten,linear` on one class: three weights and a bias.
fn load(prefix: &str, dtype: Dtype, values: &[u8]) -> crate::Result<Vec<f32>> {
    let (weight, bias) = values.split_at(values.len() / 4 * 3);
    let tensors = [("weight", vec![1, 3], weight), ("bias", vec![1], bias)].map(|(name, shape, bytes)| {
        (format!("{prefix}fc1.{name}"), TensorView::new(dtype, shape, bytes).unwrap())
    });
    let file = safetensors::serialize(tensors, None).unwrap();
    Ok(Weights::from_safetensors(&Network::new("avgpool:32,flatten,linear", 1)?, &file)?.tensors.concat())
}

#[test]
fn presets_have_their_known_sizes() {
    assert_eq!(
        PRESETS.map(|(name, _)| network(name).parameters()),
        [8_396_522, 25_578, 6_575_370, 1_973_954]
    );
    assert_eq!((network("classic").step_flops(64) / 1e8).round(), 52.0);
}

#[test]
fn tensors_are_numbered_by_kind_through_residuals() {
    let network = network("conv:4,residual(batchnorm,conv:4:1),flatten,linear");
    let names: Vec<&str> = network.tensors.iter().map(|tensor| tensor.name.as_str()).collect();
    let expected = "conv1.weight conv1.bias bn1.weight bn1.bias bn1.running_mean bn1.running_var \
                    conv2.weight conv2.bias fc1.weight fc1.bias";
    assert_eq!(names.join(" "), expected);
}

#[test]
fn spaces_capitals_and_a_last_comma_do_not_matter() {
    let loose = parse(" Conv : 8:3:1:1 ,\n residual ( ReLU, ), ").unwrap();
    assert_eq!(loose, parse("conv:8,residual(relu)").unwrap());
    assert_eq!(parse("Tiny"), parse(PRESETS[1].1));
}

#[test]
fn a_bad_list_is_refused_with_its_layer_and_cause() {
    let deep = format!("{}relu{}", "residual(".repeat(100_000), ")".repeat(100_000));
    for (text, expected) in [
        ("", "layer 1, ``: it is empty"),
        ("resnet18", "there is no such layer. A model is a preset (classic, tiny, resnet9, airbench)"),
        ("conv:8,,relu", "layer 2, ``: it is empty"),
        ("conv", "such as conv:16"),
        ("relu,conv:0", "layer 2, `conv:0`: OUT must be a whole number from 1 to 4096"),
        ("conv:8:3:0", "STRIDE must be"),
        ("conv:99999999999999999999999", "OUT must be"),
        ("dropout:1", "less than 1"),
        ("dropout:nan", "less than 1"),
        ("residual(relu", "`(` with no `)`"),
        ("residual(relu,relu:2)", "layer 3, `relu:2`"),
        (&deep, "nest at most 4 deep"),
        (&"relu,".repeat(300), "at most 256 layers"),
        ("conv:8,linear", "layer 2, `linear`: it is given a 8×32×32 image. Put `flatten` before it"),
        ("flatten,conv:8", "must come before `flatten`"),
        ("maxpool:16,maxpool:4", "layer 2, `maxpool:4`: its 4×4 window does not fit the 2×2 image"),
        ("residual(conv:8),flatten,linear", "turn 3×32×32 into 8×32×32"),
        ("avgpool:32,residual(flatten),linear", "cannot flatten"),
        ("flatten,linear,linear", "only the last `linear`"),
        ("flatten,linear:7", "ends with 7 values, but needs a flat list of 10"),
        ("conv:10:32:1:0", "End it with `flatten,linear`"),
        ("conv:4096:1:1:32", "values per image"),
        ("conv:4096,flatten,linear:65536,linear", "layer 3, `linear:65536`: it brings the model to"),
    ] {
        let error = Network::new(text, 10).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Settings);
        assert!(error.to_string().contains(expected) && error.to_string().len() < 400, "{error}");
    }
    assert!(Network::new("avgpool:32,flatten", 3).unwrap_err().to_string().contains("nothing to train"));
}

#[test]
fn weights_start_uniform_within_pytorchs_bound_and_follow_the_seed() {
    let network = network("tiny");
    let weights = Weights::initial(&network, 7);
    let scaled: Vec<f32> = weights.tensors[4].iter().map(|weight| weight * 2048_f32.sqrt()).collect();
    let moment = |power| scaled.iter().map(|value| value.powi(power)).sum::<f32>() / scaled.len() as f32;
    assert!(scaled.iter().all(|value| value.abs() <= 1.0));
    assert!(moment(1).abs() < 0.02 && (moment(2) - 1.0 / 3.0).abs() < 0.01);
    assert!(weights == Weights::initial(&network, 7) && weights != Weights::initial(&network, 8));
}

#[test]
fn saved_weights_load_unchanged_and_count_batches_as_pytorch_does() {
    let network = network("conv:2,batchnorm,flatten,linear");
    let weights = Weights { batches_tracked: 12, ..Weights::initial(&network, 0) };
    let file = weights.to_safetensors(&network);
    assert!(Weights::from_safetensors(&network, &file).unwrap() == weights);
    let counter = SafeTensors::deserialize(&file).unwrap().tensor("bn1.num_batches_tracked").unwrap();
    assert_eq!((counter.dtype(), counter.shape()), (Dtype::I64, &[][..]));
}

#[test]
fn other_float_types_and_wrapped_names_load() {
    let expected = [1.5, -2.0, 0.0, 2_f32.powi(-24)];
    let f16 = [0x3e00_u16, 0xc000, 0, 1];
    let bf16 = expected.map(|value| (value.to_bits() >> 16) as u16);
    assert_eq!(load("module.", Dtype::F16, bytemuck::cast_slice(&f16)).unwrap(), expected);
    assert_eq!(load("_orig_mod.module.", Dtype::BF16, bytemuck::cast_slice(&bf16)).unwrap(), expected);
    assert_eq!(load("", Dtype::F64, bytemuck::cast_slice(&expected.map(f64::from))).unwrap(), expected);
}

#[test]
fn unusable_weights_are_refused_with_the_cause() {
    let tiny = network("tiny");
    let file = Weights::initial(&tiny, 0).to_safetensors(&tiny);
    let into = |model: &str, file: &[u8]| Weights::from_safetensors(&network(model), file).unwrap_err();
    for (error, expected) in [
        (into("classic", &file), "Missing: fc2.weight, fc2.bias."),
        (into("conv:16,flatten,linear", &file), "Not in this model: conv2.bias, conv2.weight."),
        (
            into("conv:16,conv:32,flatten,linear", &file),
            "`fc1.weight` has shape [10, 2048], but this model needs",
        ),
        (into("tiny", &file[..file.len() - 1]), "cut off"),
        (into("tiny", b""), "not a safetensors file"),
        (into("tiny", b"PK\x03\x04archive/data.pkl"), "torch.save"),
        (load("", Dtype::I32, &[0; 16]).unwrap_err(), "holds I32"),
        (load("", Dtype::F16, &[0xff; 8]).unwrap_err(), "NaN or infinity"),
        (load("", Dtype::F64, bytemuck::cast_slice(&[1e300_f64; 4])).unwrap_err(), "NaN or infinity"),
    ] {
        assert_eq!(error.kind(), ErrorKind::File);
        assert!(error.to_string().contains(expected), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn layers_print_as_they_parse_and_count_the_parameters_they_own(
        text in "((conv:[1-9](:[1-5]){0,3}|relu|(max|avg)pool:[1-3]|batchnorm|dropout:0\\.[0-9]|\
                 residual\\(batchnorm,relu\\)),){0,5}flatten,(linear:[1-9],)?linear",
    ) {
        let layers = parse(&text).unwrap();
        let printed: Vec<String> = layers.iter().map(Layer::to_string).collect();
        prop_assert_eq!(parse(&printed.join(",")).unwrap(), layers);
        if let Ok(network) = Network::new(&text, 10) {
            let trainable = network.tensors.iter().filter(|tensor| tensor.trainable);
            prop_assert_eq!(network.parameters(), trainable.map(|tensor| tensor.len() as u64).sum::<u64>());
        }
    }
}
