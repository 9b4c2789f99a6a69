"""An instructor's own known answers: the audit loads their course folder's answers/ into this package."""
