"""Median imputation in bounded memory."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.impute import SimpleImputer


class MedianImputer(SimpleImputer):
    """`SimpleImputer(strategy="median")`, fitted one column at a time instead of in four times X's memory.

    Imputing transfers to other hospitals better than learning from missingness, and halves XGBoost's time.
    """

    def __init__(self) -> None:
        super().__init__(strategy="median", keep_empty_features=True)

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        table = pd.DataFrame(X, copy=False)
        medians = pd.DataFrame([[column.median() for _, column in table.items()]], columns=table.columns)
        medians = medians.astype(np.result_type(np.float32, *table.dtypes))
        return super().fit(medians if isinstance(X, pd.DataFrame) else medians.to_numpy())
