# SPDX-License-Identifier: GPL-2.0
"""The cache survives interruptions and concurrent use."""

import os
import signal
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from rig import cache


def fill(folder):
    folder.mkdir()
    (folder / "whole").touch()


class Cache(unittest.TestCase):
    def setUp(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch.object(cache, "ROOT", root))
        self.enterContext(mock.patch.object(cache, "say"))
        self.path = root / "product"

    def test_killed_download_is_made_again(self):
        def killed(folder):
            folder.mkdir()
            (folder / "half").touch()
            os.kill(os.getpid(), signal.SIGKILL)

        if not (child := os.fork()):
            cache.produce(self.path, killed)
        self.assertEqual(os.waitpid(child, 0)[1], signal.SIGKILL)
        self.assertFalse(self.path.exists())
        self.assertEqual(os.listdir(cache.produce(self.path, fill)), ["whole"])

    def test_concurrent_users_fill_once(self):
        slow = mock.Mock(side_effect=lambda path: (time.sleep(0.2), fill(path)))

        def use(_):
            return os.listdir(cache.produce(self.path, slow))

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(use, range(4))), [["whole"]] * 4)
        slow.assert_called_once()

    def test_claimed_folder_is_left_alone(self):
        with cache.claim(self.path) as first:
            (first / "log").touch()
            with cache.claim(self.path) as second:
                self.assertNotEqual(first, second)
            self.assertTrue((first / "log").exists())
        with cache.claim(self.path) as again:
            self.assertEqual((again, os.listdir(again)), (first, []))
