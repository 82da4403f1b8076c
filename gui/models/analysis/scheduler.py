"""Deciding which clips are analysed when."""

from stabilizer.batch.projects.clip import ProjectClip

from .status import AnalysisStatus


class Analyses:
    """The analysis of each of the project's clips."""

    def of(self, clip: ProjectClip) -> AnalysisStatus:
        return AnalysisStatus()

    def retry(self, clip: ProjectClip) -> None:
        """Analyse a clip that failed or was stopped, or whose file has changed or come back."""

    def stop(self, clip: ProjectClip) -> None:
        """Drop a clip's analysis, until `retry` or until its settings ask for another."""
