"""Rebuild the block model.

python -m training.content DATA
"""

from crawlsift.analysis.models import FOLDER
from training.content.corpus import read_lessons, train
from training.data import data_folder

train(read_lessons(data_folder(__doc__))).save(FOLDER / "content.npz")
