"""timm's own data set and loader, with RandAugment and one worker."""

from common import train, write_photos
from timm.data import create_dataset, create_loader

write_photos("photos/one", 6000, (500, 375))
loader = create_loader(
    create_dataset("", "photos"),
    input_size=224,
    batch_size=16,
    is_training=True,
    auto_augment="rand-m9-n2",
    use_prefetcher=False,
    num_workers=1,
)
train(images for images, _ in loader)
