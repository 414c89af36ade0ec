use super::*;
use crate::config::{Augment, Choice};
use crate::device::gpu::program::record;
use crate::loader::augment::Draw;

/// Runs just the input kernels on `batch`, and compares their pixels with the loader's from the same draws.
fn assert_augments_as_the_loader(
    gpu: &Gpu,
    feed: Feed,
    batch: &Batch,
    images: &[&[u8; IMAGE_LEN]],
    draws: &[Draw],
) {
    let spec = Spec { feed, ..goldens::spec(LINEAR, batch.samples() + 1) };
    let mut model = block_on(gpu.build_model(&spec, &fresh(&spec))).unwrap();
    model.upload(batch).unwrap();
    model.write_batch_uniforms(batch.samples(), RATES);
    let inputs = Vec::from_iter(model.plan.training.iter().take_while(|dispatch| dispatch.layer == "input"));
    let mut encoder = gpu.context.encoder();
    record(&mut encoder, &model.training[..inputs.len()], None);
    gpu.context.queue.submit([encoder.finish()]);

    let chunks = inputs[..model.plan.io.images.len()].iter().map(|dispatch| dispatch.view("output").unwrap());
    let read = |view| block_on(gpu.context.read::<[f32; 4]>(model.buffers.get(view), 0, view.bytes)).unwrap();
    let pixels = Vec::from_iter(chunks.flat_map(read));
    assert!(pixels.len() >= images.len() * IMAGE_LEN / 3);
    for ((ours, image), draw) in pixels.chunks(IMAGE_LEN / 3).zip(images).zip(draws) {
        let mut theirs = [0.0; IMAGE_LEN];
        draw.apply(image, &mut theirs);
        for (ours, theirs) in ours.iter().zip(theirs.as_chunks::<3>().0) {
            let same = ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-4);
            assert!(same && ours[3] == 0.0, "{ours:?} and {theirs:?} from {draw:?}");
        }
    }
}

fn random_bytes(images: usize) -> Vec<u8> {
    let mut bytes = vec![0; images * IMAGE_LEN];
    Pcg32::seed_from_u64(0).fill(&mut bytes[..]);
    bytes
}

/// One for each combination of augmentations.
fn draws() -> Vec<Draw> {
    let draw = |combination: u32| {
        let chosen = (0..).zip(Augment::VALUES).filter(|(bit, _)| combination >> bit & 1 == 1);
        Draw::new(&Vec::from_iter(chosen.map(|(_, augment)| *augment)), 5, 0, combination)
    };
    (0..1 << Augment::VALUES.len()).map(draw).collect()
}

#[test]
fn the_shader_augments_uploaded_bytes_as_the_loader_does() {
    let draws = draws();
    let pixels = random_bytes(draws.len());
    let images = Images::Bytes { pixels: Bulk(pixels.clone()), draws: draws.clone() };
    let batch = Batch { images, labels: vec![0; draws.len()] };
    let images = Vec::from_iter(pixels.as_chunks().0);
    for gpu in [open(), open_with_bindings_of(80 << 10)] {
        assert_augments_as_the_loader(&gpu, Feed::Bytes, &batch, &images, &draws);
    }
}

#[test]
fn a_resident_set_the_size_of_cifar_10_is_reached_on_both_sides_of_a_bindings_limit() {
    let (draws, pixels) = (draws(), bytes::Bytes::from(random_bytes(50_000)));
    let in_first_buffer = Limits::DEFAULT.binding_bytes as u32 / IMAGE_LEN as u32;
    let edges = [0, in_first_buffer - 1, in_first_buffer, 49_999];
    let indices = Vec::from_iter(edges.into_iter().chain((1..).map(|n| n * 7919 % 50_000)).take(draws.len()));
    let images = Vec::from_iter(indices.iter().map(|&index| &pixels.as_chunks().0[index as usize]));
    let batch =
        Batch { images: Images::Resident { indices, draws: draws.clone() }, labels: vec![0; draws.len()] };
    assert_augments_as_the_loader(&open(), Feed::Resident(pixels.clone()), &batch, &images, &draws);
}

#[test]
fn a_model_fed_with_bytes_trains_and_evaluates_as_one_fed_by_the_loader() {
    let (gpu, spec, pixels) = (open(), goldens::spec(LINEAR, 8), random_bytes(5));
    let (draws, labels) = (draws()[20..25].to_vec(), vec![3, 1, 4, 1, 5]);
    let mut normalized = vec![0.0; pixels.len()];
    for ((draw, image), out) in draws.iter().zip(pixels.as_chunks().0).zip(normalized.as_chunks_mut().0) {
        draw.apply(image, out);
    }
    let by_loader = Batch { images: Images::Normalized(Bulk(normalized)), labels: labels.clone() };
    let as_bytes = Batch { images: Images::Bytes { pixels: Bulk(pixels), draws }, labels };

    let [ours, theirs] = [(Feed::Bytes, &as_bytes), (Feed::Normalized, &by_loader)].map(|(feed, batch)| {
        let mut device = build(&gpu, &Spec { feed, optimizer: Optimizer::Sgd, ..spec.clone() });
        let loss = step(&mut *device, batch).loss;
        [vec![loss], block_on(device.logits(&by_loader)).unwrap()].concat()
    });
    assert_close("loss and logits", &ours, &theirs, 1e-5, 0.0);
    assert!(build(&gpu, &spec).upload(&as_bytes).is_err());
}
