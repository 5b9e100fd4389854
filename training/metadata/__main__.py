"""Train the metadata model on the sites that are not sealed: python -m training.metadata DATA"""

from crawlsift.analysis.models import FOLDER
from training.data import data_folder
from training.metadata.corpus import LABELLED, UNLABELLED, read_examples
from training.metadata.fitting import Page, train

examples = read_examples(data_folder(__doc__), (*LABELLED, *UNLABELLED, "manuals"))
train([Page(each) for each in examples if not each.is_sealed]).save(FOLDER / "metadata.npz")
